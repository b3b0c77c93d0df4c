//! When to stop spending.

// The sizes, in words, for which patience is stated.
const USUAL_SEARCH: f32 = 3500.0;
const LONGEST_CHUNK: f32 = 1030.0;
/// Cutting a search of under a third of the usual size to fewer words saves too little for the risk.
const LEAST_WORDS: f32 = 300.0;

/// Words are shown until the next are unlikely and enough is shown, or else to the ceiling.
#[derive(Clone, Copy)]
pub struct Spending {
    pub ceiling: f32,
    /// A piece is unlikely if, at its rate, all the evidence would take more words than this.
    pub patience: f32,
    /// The share of the evidence that is enough. At 1, nothing is cut below the ceiling.
    pub enough: f32,
}

pub struct Stop {
    least_worth: f32,
    least_words: f64,
    enough: f64,
}

impl Spending {
    pub(super) fn stop(self, words: f32, texts: usize) -> Stop {
        // With few words in all, each has a larger share, though it is no likelier to matter.
        let for_small = (words / USUAL_SEARCH).min(1.0).sqrt();
        // Less of a whole page bears on a query than of a chunk that was picked for it.
        let for_pages = (LONGEST_CHUNK * texts as f32 / words).clamp(0.35, 1.0);
        // A lone text has all of the evidence, with no other hit to take a share.
        let for_lone = if texts == 1 { 0.55 } else { 1.0 };
        Stop {
            least_worth: 1.0 / (self.patience * for_small * for_pages.min(for_lone)),
            least_words: if words < USUAL_SEARCH / 3.0 { LEAST_WORDS.into() } else { 0.0 },
            enough: self.enough.into(),
        }
    }
}

impl Stop {
    /// `worth` is the next piece's share of the evidence for each word.
    pub fn is_reached(&self, worth: f32, words: f64, evidence: f64) -> bool {
        worth < self.least_worth && words >= self.least_words && evidence >= self.enough
    }
}
