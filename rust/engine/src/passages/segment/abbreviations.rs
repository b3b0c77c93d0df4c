//! Words whose full stop ends no sentence. When in doubt, two sentences are left as one.

use std::sync::LazyLock;

use foldhash::HashSet;

const LONGEST_BYTES: usize = 12;
/// Those with no vowel, or with a stop inside, need no entry.
const KNOWN: [&str; 13] = [
    // Danish and Norwegian
    "adr afd ang ca eks evt fru hhv iflg inkl ekskl jf jfr kap osv pga vedr adm dir avd",
    // Dutch
    "afb bijv blz dhr enz ing ir mevr mej ong resp zgn incl excl",
    // English
    "al approx apr art assn assoc aug ave bros capt ch cmdr co col corp dec dept dist ed eds eq eqs \
     esq est etc ex ext feb fig figs gen gov hon inc jan jul jun lieut maj mar max messrs min no nos \
     nov oct op para pres prof ref refs rep rev sec sect sen sep sept supt tab tel univ ver viz vol vols",
    // Finnish
    "esim huom ks mm ns ym yms toim tri os puh",
    // French
    "av chap env mlle mme mmes ste éd réf",
    // German
    "abb abs abschn allg anm aufl bspw dipl evtl exkl gem geb mio sog usw ziff zzgl okt dez",
    // Hungarian
    "id ifj ill özv ún",
    // Italian
    "avv dott ecc egr geom pag rag sig sigg",
    // Portuguese
    "dra eng exma exmo ltda profa sra srta pág",
    // Russian
    "акад гл гр доц им напр обл пер проф рис руб св см ср ст стр табл тел тов тыс ул гг др млн млрд",
    // Spanish
    "aprox avda dña ee gral lic núm sres sta ud uds uu vd",
    // Swedish
    "ang avd dvs enl resp ung",
    // Latin
    "cit ibid loc seq",
];

/// Whether `text` ends in an abbreviation and its stop.
pub fn ends(text: &str) -> bool {
    let Some(before) = text.strip_suffix('.') else { return false };
    let is_long = before
        .as_bytes()
        .last_chunk::<6>()
        .is_some_and(|end| end.iter().all(u8::is_ascii_lowercase))
        && !before.ends_with("approx");
    let is_edge = |c: char| c.is_whitespace() || matches!(c, '(' | '[' | '"' | '“' | '>' | '*');
    !is_long && before.rsplit(is_edge).next().is_some_and(is_one)
}

/// Initials, ordinals and list numbers count too.
fn is_one(word: &str) -> bool {
    static ALL: LazyLock<HashSet<&str>> =
        LazyLock::new(|| KNOWN.iter().flat_map(|words| words.split(' ')).collect());
    let word = ["l'", "l’"].iter().find_map(|article| word.strip_prefix(article)).unwrap_or(word);
    let last_part = word.rsplit(['.', '-']).next().unwrap_or("");
    if last_part.len() > LONGEST_BYTES || last_part.is_empty() {
        return false;
    }
    if last_part.starts_with(|c: char| c.is_ascii_digit()) {
        return word.len() <= 2 && word.parse::<u8>().is_ok();
    }
    if !last_part.is_ascii() {
        return last_part.chars().count() == 1 && last_part.starts_with(char::is_alphabetic)
            || ALL.contains(&*last_part.to_lowercase());
    }
    let mut buffer = [0; LONGEST_BYTES];
    let lowercase = &mut buffer[..last_part.len()];
    lowercase.copy_from_slice(last_part.as_bytes());
    lowercase.make_ascii_lowercase();
    let is_acronym = last_part.len() > 1 && !last_part.contains(char::is_lowercase);
    let is_consonant = |byte: &u8| byte.is_ascii_lowercase() && !b"aeiouy".contains(byte);
    let is_dotted = last_part.len() <= 2 && word.len() <= 8 && word.contains('.');
    last_part.starts_with(char::is_alphabetic)
        && (last_part.len() == 1
            || is_dotted
            || !is_acronym && lowercase.iter().all(is_consonant)
            || str::from_utf8(lowercase).is_ok_and(|word| ALL.contains(word)))
}
