//! The units of all the texts in one list, with their costs, and cut to what a budget can show.

use std::ops::Range;

use fearless_simd::dispatch;

use super::cost::Meter;
use super::segment::{self, Kind, Unit, clauses};
use crate::cpu;

/// A sentence or record is shown whole or not at all, up to this many words.
const MAX_SENTENCE_WORDS: f32 = 200.0;
const MAX_RECORD_WORDS: f32 = 400.0;
/// One of more words than this is cut if it would take more than [`MOST`] of the budget.
const USUAL_SENTENCE_WORDS: f32 = 35.0;
const MOST: f32 = 0.7;
/// Pieces further apart than this are never joined; nearer ones pay for the space between.
pub const MAX_GAP_BYTES: usize = 64;
/// Bounds the work of finding what governs a piece.
const MAX_DEPTH: u8 = 24;

pub struct Piece {
    pub text: u32,
    pub bytes: Range<u32>,
    pub kind: Kind,
    /// By its place in the list.
    pub parent: Option<u32>,
    pub leads: bool,
    /// Where its unit starts, which the clauses of one sentence share.
    pub unit_start: u32,
    pub paragraph: u32,
    pub cost: f32,
    /// Whether showing it with the piece before makes one passage.
    pub joins_previous: bool,
}

impl Piece {
    pub fn range(&self) -> Range<usize> {
        self.bytes.start as usize..self.bytes.end as usize
    }
}

pub struct Pieces<'a> {
    pub all: Vec<Piece>,
    /// For each text, the places of its pieces.
    pub of_text: Vec<Range<usize>>,
    pub meters: Vec<Meter<'a>>,
}

/// What a unit has become, for those that it governs.
#[derive(Clone, Copy, Default)]
struct Governor {
    piece: Option<u32>,
    /// With all that governs it in turn.
    cost: f32,
    depth: u8,
}

impl<'a> Pieces<'a> {
    pub fn new(texts: &[&'a str], budget: f32) -> Self {
        let mut pieces = Self { all: Vec::new(), of_text: Vec::new(), meters: Vec::new() };
        let room = (MOST * budget).max(budget.min(USUAL_SENTENCE_WORDS));
        for (text, layout) in texts.iter().zip(segment::layouts(texts)) {
            let first = pieces.all.len();
            pieces.meters.push(Meter::new(text));
            // What is inlined here can count words with single instructions.
            dispatch!(cpu::level(), _ => pieces.read(layout.units, room));
            pieces.of_text.push(first..pieces.all.len());
        }
        pieces
    }

    #[inline(always)]
    fn read(&mut self, mut units: Vec<Unit>, room: f32) {
        if !units.iter().any(|unit| unit.kind.is_content()) {
            let debris = units.iter_mut().filter(|unit| unit.kind == Kind::Debris);
            debris.for_each(|unit| unit.kind = Kind::Sentence);
        }
        self.all.reserve(units.len());
        let mut governors: Vec<Governor> = Vec::with_capacity(units.len());
        for unit in &units {
            let above = unit.parent.map_or_else(Governor::default, |unit| governors[unit as usize]);
            let whole = self.piece(unit, unit.range(), above.piece);
            let is_record = matches!(unit.kind, Kind::Record | Kind::Code);
            let limit = if is_record { MAX_RECORD_WORDS } else { MAX_SENTENCE_WORDS };
            let longest = limit.min((room - above.cost).max(room / 2.0)).max(1.0);
            let cost = above.cost + whole.cost.min(longest);
            if whole.cost <= longest || !unit.kind.is_content() {
                self.all.push(whole);
            } else {
                self.push_clauses(unit, above.piece, clause_words(longest));
            }
            let own =
                Governor { piece: Some(self.all.len() as u32 - 1), cost, depth: above.depth + 1 };
            governors.push(if above.depth < MAX_DEPTH { own } else { above });
        }
    }

    /// Each clause is governed by the opening, and by the first and the latest with a negation.
    fn push_clauses(&mut self, unit: &Unit, mut parent: Option<u32>, max_cost: f32) {
        let (mut rest, mut fixed, mut settled) = (unit.range(), parent, 0);
        while !rest.is_empty() {
            let meter = &self.meters[self.meters.len() - 1];
            let bytes = clauses::first(meter, rest.clone(), max_cost);
            let (clause, after) =
                (meter.text[bytes.clone()].trim_end(), &meter.text[bytes.end..rest.end]);
            rest.start = rest.end - after.trim_start().len();
            if clause.is_empty() {
                continue;
            }
            let governs = settled == 0 || clauses::reverses(clause);
            let piece = self.piece(
                unit,
                bytes.start..bytes.start + clause.len(),
                if governs { fixed } else { parent },
            );
            self.all.push(Piece {
                kind: Kind::Clause,
                leads: unit.leads && rest.is_empty(),
                ..piece
            });
            if governs {
                parent = Some(self.all.len() as u32 - 1);
                settled += 1;
                fixed = if settled <= 2 { parent } else { fixed };
            }
        }
    }

    #[inline(always)]
    fn piece(&self, unit: &Unit, bytes: Range<usize>, parent: Option<u32>) -> Piece {
        let text = self.meters.len() as u32 - 1;
        let previous = self.all.last().filter(|piece| piece.text == text);
        let gap = previous.map(|piece| bytes.start - piece.bytes.end as usize);
        let gap = gap.filter(|&gap| gap <= MAX_GAP_BYTES);
        let opens = previous.is_none() || unit.opens_paragraph && bytes.start == unit.range().start;
        Piece {
            text,
            bytes: bytes.start as u32..bytes.end as u32,
            kind: unit.kind,
            parent,
            leads: unit.leads,
            unit_start: unit.bytes.start,
            paragraph: self.all.last().map_or(0, |piece| piece.paragraph + u32::from(opens)),
            cost: self.meters[text as usize].cost(bytes.start - gap.unwrap_or(0)..bytes.end),
            joins_previous: gap.is_some(),
        }
    }

    pub fn text_of(&self, piece: &Piece) -> &'a str {
        &self.meters[piece.text as usize].text[piece.range()]
    }
}

/// Small enough that the opening and another clause fit where the whole would have to.
fn clause_words(longest: f32) -> f32 {
    (longest / 4.0).clamp(7.0, 16.0).min(longest / 2.0).max(1.0)
}
