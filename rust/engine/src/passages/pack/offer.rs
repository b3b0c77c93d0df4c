//! What a piece is worth for its cost.

use crate::passages::cost::MARKUP_WORDS;

/// The part of an element's cost that its first piece bears, since neighbours tend to follow.
const FIRST_PIECE_BEARS: f32 = 0.7;
/// Filling a gap may save more markup than it costs, but is not free.
const LEAST_PRICE: f32 = 4.0;

/// Evidence per word, as bits that sort as the number does; then the earliest piece.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Offer(u64);

impl Offer {
    pub fn new(worth: f32, place: usize) -> Self {
        Self(u64::from(worth.to_bits()) << 32 | u64::from(!(place as u32)))
    }

    pub fn worth_and_place(self) -> (f32, usize) {
        (f32::from_bits((self.0 >> 32) as u32), !(self.0 as u32) as usize)
    }
}

pub fn worth(share: f32, cost: f32, new_elements: f32) -> f32 {
    share / (cost + FIRST_PIECE_BEARS * MARKUP_WORDS * new_elements).max(LEAST_PRICE)
}
