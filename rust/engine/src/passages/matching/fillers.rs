//! Words that ask rather than name. They are rare in documents, so a match on one would count
//! for much, and the stopword lists leave them in.

use crate::Language;

const ARABIC: &str = "في من علي الي عن ما ماذا هل كيف متي اين كم هو هي هذا هذه ذلك ان او و مع";

pub fn is_filler(language: Language, word: &str) -> bool {
    let words = match language.name() {
        "danish" => "hvem hvilke hvilken hvilket hvordan hvorfor hvornår",
        "dutch" => "hoeveel waar waarom wanneer welk welke",
        "english" => {
            "what which who whom whose when where why how do does did can could should would \
             has have had were been am i me my we our you your many much type kind \
             yes yeah ok okay please thanks thank hi hello one tell about those"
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
    language.is_stopword(word) || has(words, word) || !word.is_ascii() && has(ARABIC, word)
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

/// Whether a query, given as the words of it that are not fillers, asks about a text as a whole.
pub fn asks_for_summary<'a>(query: &str, words: impl Iterator<Item = &'a str>) -> bool {
    const CUES: &str = "summar|overview|tldr|tl;dr|recap|gist|main point|key point|takeaway|about|\
        translate|explain|elaborate|more|again|zusammen|résum|resum|riass|samenvat|sammanfatt|sammendrag|кратк|резюм";
    const IN_OTHER_SCRIPTS: [&str; 6] = ["总结", "概括", "摘要", "要約", "요약", "สรุป"];
    const VAGUE: &str = "summary summarise summarize overview tldr tl dr recap gist main key point \
        points takeaways translate explain elaborate more again detail say give write provide brief \
        briefly short all everything whole above following document documents doc docs report text \
        article page pages paper file files pdf contract meeting content fasse zusammen zusammenfassung \
        dokument bericht résume résumez résumé rapport texte resume resumen resuma resumo documento \
        informe texto riassumi riassunto testo samenvatting sammanfatta sammendrag кратко резюмируй \
        перескажи документ текст отчёт статью";
    let query = query.to_lowercase();
    let is_vague = |word: &str| has(VAGUE, &word.to_lowercase());
    CUES.split('|').any(|cue| query.contains(cue)) && { words }.all(is_vague)
        || query.len() <= 36 && IN_OTHER_SCRIPTS.iter().any(|cue| query.contains(cue))
}

fn has(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}
