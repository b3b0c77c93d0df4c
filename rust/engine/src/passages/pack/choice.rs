//! The pieces chosen so far, and what it would take to show another truthfully.

use crate::passages::cost::MARKUP_WORDS;
use crate::passages::pieces::Piece;
use crate::passages::segment::Kind;

/// A heading or question that matches brings this much of the paragraph after it.
pub const ANSWER_WORDS: f32 = 60.0;
/// Any other brings a sentence, or this much.
const LEAST_ANSWER_WORDS: f32 = 4.0;
const MAX_FOLLOWERS: usize = 12;
const MAX_RIVAL_ROWS: usize = 200;

/// Pieces that are shown together or not at all, in order.
#[derive(Default)]
pub struct Group {
    pub places: Vec<usize>,
    pub cost: f32,
}

pub struct Choice<'a> {
    pub pieces: &'a [Piece],
    matches: &'a [f32],
    pub chosen: Vec<bool>,
    pub spent: f64,
}

impl<'a> Choice<'a> {
    pub fn new(pieces: &'a [Piece], matches: &'a [f32]) -> Self {
        Self { pieces, matches, chosen: vec![false; pieces.len()], spent: 0.0 }
    }

    /// Fills `group` with a piece and what governs it, less what is shown already. Given
    /// `following`, a piece that leads, or says too little, also brings the next, and up to that many words.
    pub fn gather(&self, group: &mut Group, place: usize, following: Option<f32>) {
        group.places.clear();
        group.cost = 0.0;
        self.add(group, place);
        let (piece, is_alone) = (&self.pieces[place], self.shown_neighbours(place) == 0);
        if let Some(words) = following.filter(|_| piece.leads || is_alone && is_scrap(piece)) {
            self.add_followers(group, place, words);
        }
        group.places.sort_unstable();
    }

    fn add(&self, group: &mut Group, place: usize) {
        let mut next = Some(place);
        while let Some(place) =
            next.filter(|place| !self.chosen[*place] && !group.places.contains(place))
        {
            group.places.push(place);
            group.cost += self.pieces[place].cost;
            next = self.pieces[place].parent.map(|parent| parent as usize);
        }
    }

    fn add_followers(&self, group: &mut Group, leader: usize, limit: f32) {
        let (mut paragraph, mut words) = (None, 0.0);
        for (place, piece) in self.pieces.iter().enumerate().skip(leader + 1).take(MAX_FOLLOWERS) {
            let is_elsewhere = piece.text != self.pieces[leader].text
                || piece.kind == Kind::Heading
                    && piece.parent.is_none_or(|parent| (parent as usize) < leader);
            words += piece.cost;
            if is_elsewhere || paragraph.is_some_and(|own| own != piece.paragraph || words > limit)
            {
                break;
            }
            if limit == 0.0 && piece.kind == Kind::Record && !piece.leads {
                return self.add(group, self.best_row_from(place));
            }
            if piece.kind.is_content() {
                self.add(group, place);
                let says_enough = !piece.leads && words >= LEAST_ANSWER_WORDS;
                paragraph = paragraph.or(says_enough.then_some(piece.paragraph));
            }
        }
    }

    /// If one row has to stand for a table, the first could be taken for the answer.
    fn best_row_from(&self, first: usize) -> usize {
        let is_sibling = |&place: &usize| {
            let (row, own) = (&self.pieces[place], &self.pieces[first]);
            (row.kind, row.parent, row.text) == (own.kind, own.parent, own.text)
        };
        let rows = (first..self.pieces.len()).take(MAX_RIVAL_ROWS).take_while(is_sibling);
        rows.min_by(|&a, &b| self.matches[b].total_cmp(&self.matches[a])).unwrap_or(first)
    }

    /// How many more elements there would be with `group`. It is below zero if that fills a gap.
    pub fn new_elements(&self, group: &Group) -> f32 {
        let mut count = 0;
        for (i, &place) in group.places.iter().enumerate() {
            let follows_shown =
                || self.chosen[place - 1] || i > 0 && group.places[i - 1] == place - 1;
            count += 1 - i32::from(self.pieces[place].joins_previous && follows_shown());
            count -= i32::from(self.next(place).is_some_and(|next| self.chosen[next]));
        }
        count as f32
    }

    pub fn take(&mut self, group: &Group) {
        group.places.iter().for_each(|&place| self.chosen[place] = true);
        self.spent += f64::from(group.cost);
    }

    /// The neighbours with which a piece would make one passage.
    pub fn next(&self, place: usize) -> Option<usize> {
        self.pieces.get(place + 1).is_some_and(|next| next.joins_previous).then_some(place + 1)
    }

    pub fn previous(&self, place: usize) -> Option<usize> {
        self.pieces[place].joins_previous.then(|| place - 1)
    }

    pub fn shown_neighbours(&self, place: usize) -> usize {
        let neighbours = [self.previous(place), self.next(place)];
        neighbours.into_iter().flatten().filter(|&other| self.chosen[other]).count()
    }

    /// The pieces from `place` to the nearest chosen one in a direction, if they cost less than
    /// the element that they would save.
    pub fn short_gap(
        &self,
        place: usize,
        step: fn(&Self, usize) -> Option<usize>,
    ) -> Option<std::ops::Range<usize>> {
        let (mut at, mut cost) = (step(self, place)?, 0.0);
        while !self.chosen[at] {
            cost += self.pieces[at].cost.max(0.5);
            if cost > MARKUP_WORDS {
                return None;
            }
            at = step(self, at)?;
        }
        Some(place.min(at) + 1..place.max(at))
    }
}

/// A word or two of prose, such as a menu's, would be an element that says nothing.
fn is_scrap(piece: &Piece) -> bool {
    piece.kind == Kind::Sentence && piece.cost < LEAST_ANSWER_WORDS
}
