//! English inflections that a stemmer cannot undo.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::Language;

/// Each entry is a base form, then its irregular forms.
const ENGLISH: &str = "arise arose arisen,become became,begin began begun,break broke broken,\
    bring brought,build built,buy bought,catch caught,child children,choose chose chosen,come came,\
    deal dealt,draw drew drawn,drive drove driven,eat ate eaten,fall fell fallen,feel felt,\
    fight fought,find found,flee fled,fly flew flown,foot feet,forbid forbade forbidden,\
    forget forgot forgotten,freeze froze frozen,get got gotten,give gave given,go went gone,\
    grow grew grown,hear heard,hide hid hidden,hold held,keep kept,know knew known,lead led,\
    leave left,lend lent,lose lost,make made,man men,mean meant,meet met,mouse mice,pay paid,\
    rise rose risen,run ran,say said,see saw seen,seek sought,sell sold,send sent,shoot shot,\
    show shown,sing sang sung,sink sank sunk,sit sat,speak spoke spoken,spend spent,stand stood,\
    steal stole stolen,strike struck,take took taken,teach taught,tell told,think thought,\
    throw threw thrown,tooth teeth,understand understood,wear wore worn,win won,\
    withdraw withdrew withdrawn,woman women,write wrote written";

/// Each irregular form, and its base.
pub static BASES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let entries = ENGLISH.split(',').filter_map(|entry| entry.split_once(' '));
    entries.flat_map(|(base, forms)| forms.split(' ').map(move |form| (form, base))).collect()
});

pub fn base_form(language: Language, word: &str) -> &str {
    BASES.get(word).filter(|_| language == Language::ENGLISH).map_or(word, |base| base)
}
