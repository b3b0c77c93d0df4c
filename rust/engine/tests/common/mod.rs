use fastrand::Rng;

/// Something of every word-break class, with plenty of plain text between.
const PIECES: &str = "a|I|the|The|of|was|und|война|ВОЙНА|и|Straße|İ|ΣΟΦΟΣ|refund|Refunds|policy|\
    internationalisation|Internationalisations|7|42|٣|_|__|.|.|,|:|;|'|’|·|，|\"|!|-|$|%|. |.\n\n|\
     | | | | | | |  |\n|\r\n|\t|\0|\u{A0}|\u{3000}|\u{2028}|\u{202F}|é|e\u{301}|\u{AD}|\u{200D}|\
    \u{FEFF}|中|文|。|の|カ|ー|한글|ก|ั|א|😀|🇩|Ⓜ|²|ﬁ|Ｗ|𐐀|```\n|- |# ";

pub fn random_text(rng: &mut Rng, max_pieces: usize) -> String {
    let pieces: Vec<&str> = PIECES.split('|').chain([" ", " ", "|"]).collect();
    // A small alphabet now and then makes rare neighbours common.
    let alphabet: Vec<&str> =
        (0..rng.usize(2..60)).map(|_| rng.choice(&pieces).copied().unwrap()).collect();
    (0..rng.usize(0..max_pieces)).map(|_| *rng.choice(&alphabet).unwrap()).collect()
}
