//! The parts of several ranked texts that best answer a query, in three steps: [`segment`] reads
//! each text's layout, [`score`] weighs its pieces, and [`pack`] spends words on them.

mod cost;
mod matching;
mod outline;
mod pack;
mod pieces;
mod score;
mod segment;

use crate::offsets::{CharCounter, to_bytes};
use crate::{Language, Span};
use matching::Matches;
pub use outline::{Section, outline};
pub use pack::Spending;
use pieces::Pieces;
pub use score::{Row, Weights};

/// A query and its hits, best first.
#[derive(Clone, Copy, Default)]
pub struct Search<'a> {
    pub query: &'a str,
    pub texts: &'a [&'a str],
    /// With none, each text's own is detected.
    pub language: Option<Language>,
    /// For each text, if there are any, ordered ranges that are shown before all else.
    pub pins: &'a [Vec<Span>],
    /// If there are any, how near in meaning the query is to each of [`candidates`].
    pub similarities: &'a [f32],
    /// To stand in for the fitted ones, while others are tried.
    pub weights: Option<&'a Weights>,
}

/// For each text, its passages in reading order. `if_aimless` applies if the query points nowhere.
pub fn select(search: Search, spending: Spending, if_aimless: Spending) -> Vec<Vec<Span>> {
    let pieces = Pieces::new(search.texts, spending.ceiling);
    let matches = Matches::new(search.query, &pieces, search.language);
    let similarities = for_each_piece(&pieces, search.similarities);
    let scores = score::scores(&pieces, &matches, &similarities, search.weights);
    let spending = if matches.point_somewhere(pieces.all.len()) { spending } else { if_aimless };
    let (chosen, spare) = pack::choose(&pieces, &scores, &pinned(&pieces, search.pins), spending);
    (0..search.texts.len()).map(|text| pack::spans(&pieces, text, &chosen, spare[text])).collect()
}

/// For each text, the ranges that [`select`] scores under this ceiling.
pub fn candidates(texts: &[&str], ceiling: f32) -> Vec<Vec<Span>> {
    let pieces = Pieces::new(texts, ceiling);
    let spans = |(text, places): (&&str, &std::ops::Range<usize>)| {
        let mut chars = CharCounter::new(text);
        let content = pieces.all[places.clone()].iter().filter(|piece| piece.kind.is_content());
        content.map(|piece| (chars.at(piece.range().start), chars.at(piece.range().end))).collect()
    };
    texts.iter().zip(&pieces.of_text).map(spans).collect()
}

/// What the weights are fitted to: a row for each of [`candidates`].
pub fn features(search: Search, ceiling: f32) -> Vec<Row> {
    let pieces = Pieces::new(search.texts, ceiling);
    let matches = Matches::new(search.query, &pieces, search.language);
    let similarities = for_each_piece(&pieces, search.similarities);
    let features = score::Features::new(&pieces, &matches, &similarities);
    let content = (0..pieces.all.len()).filter(|&place| pieces.all[place].kind.is_content());
    content.map(|place| features.row(place)).collect()
}

/// Whether the query is of any use for choosing within the text.
pub fn points_somewhere(query: &str, text: &str, language: Option<Language>) -> bool {
    let pieces = Pieces::new(&[text], f32::MAX);
    Matches::new(query, &pieces, language).point_somewhere(pieces.all.len())
}

/// Spreads values for the candidates over all pieces.
fn for_each_piece(pieces: &Pieces, values: &[f32]) -> Vec<f32> {
    let mut rest = values.iter().copied();
    let all = pieces.all.iter().take_while(|_| !values.is_empty());
    all.map(|piece| piece.kind.is_content().then(|| rest.next()).flatten().unwrap_or(0.0)).collect()
}

/// The places of the pieces that a pin touches.
fn pinned(pieces: &Pieces, pins: &[Vec<Span>]) -> Vec<usize> {
    let mut places = Vec::new();
    for ((pins, meter), own) in pins.iter().zip(&pieces.meters).zip(&pieces.of_text) {
        let mut offsets = to_bytes(meter.text, pins.iter().flat_map(|&(start, end)| [start, end]));
        let before = |test: &dyn Fn(&pieces::Piece) -> bool| {
            own.start + pieces.all[own.clone()].partition_point(test)
        };
        while let (Some(start), Some(end)) = (offsets.next(), offsets.next()) {
            places.extend(
                before(&|piece| piece.range().end <= start)..before(&|piece| {
                    piece.range().start < end
                }),
            );
        }
    }
    places
}
