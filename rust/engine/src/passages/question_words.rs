//! Words that ask rather than name. They are rare in documents, so a match on one would count
//! for much, and the stopword lists leave them in.

use crate::Language;

pub fn is_question_word(language: Language, word: &str) -> bool {
    let words = match language.name() {
        "danish" => "hvem hvilke hvilken hvilket hvordan hvorfor hvornår",
        "dutch" => "hoeveel waar waarom wanneer welk welke",
        "english" => {
            "what which who whom whose when where why how do does did can could should would \
             has have had were been am i me my we our you your many much type kind"
        }
        "finnish" => "kuinka milloin miten montako",
        "french" => "combien comment où pourquoi quand quel quelle quelles quels quoi",
        "german" => "viele wann warum wem wen wer wessen wieso wodurch wofür woher womit wurde",
        "hungarian" => "hány hol mennyi melyik",
        "italian" => "cosa qual quali quando",
        "norwegian" => "hvilket",
        "portuguese" => "onde quais quantas quanto quantos quê",
        "russian" => {
            "какие каким каких каков какова какого какое каком какую кем кого почему сколько"
        }
        "spanish" => "cuál cuáles cuándo cuántas cuánto cuántos cómo dónde quién quiénes",
        "swedish" => "hur",
        _ => "",
    };
    words.split(' ').any(|question_word| question_word == word)
}

/// Whether a query asks for a date or an amount.
pub fn asks_for_number(query: &str) -> bool {
    const CUES: &str = "when |how many|how much|how long|how old|what year|which year|percent|\
        wann |wie viel|welchem jahr|cuándo|cuánt|qué año|quand |combien|quelle année|quando |\
        quanti |quantos |wanneer|hoeveel|когда |скольк|каком году|多少|哪一年|何时|什么时候|いつ|何年|언제|\
        몇|กี่|เมื่อใด|ปีใด|เท่าใด|เท่าไร";
    let query = query.to_lowercase();
    CUES.split('|').any(|cue| query.contains(cue))
}
