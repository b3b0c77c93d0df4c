//! What a query and a sentence can share: stems, roots, and runs of two or three.

use foldhash::HashMap;

use super::atoms::{Atom, Kind, Vocabulary};
use super::question_words::asks_for_number;
use crate::bits::Bits;
use crate::words::Words;

const SLOTS: usize = 8192;

// The weight of each kind of match, where a shared stem is 1.
const ROOT: f32 = 0.5;
const WORD_PAIR: f32 = 0.3;
const SYLLABLE: f32 = 0.36;
const SYLLABLE_TRIPLE: f32 = 0.15;

/// Turns a stream of atoms into features, each with the weight of a match on it.
#[derive(Default)]
pub struct Reader {
    previous: Option<Atom>,
    previous_pair: Option<u64>,
}

impl Reader {
    #[inline]
    pub fn read(&mut self, atom: Atom, mut emit: impl FnMut(u64, f32)) {
        if atom.kind == Kind::Filler {
            return;
        }
        let previous = self.previous.replace(atom);
        let pair = previous.map(|previous| join(previous.stem, atom.stem));
        let previous_pair = std::mem::replace(&mut self.previous_pair, pair);
        if atom.kind == Kind::Word {
            emit(atom.stem, 1.0);
            emit(!atom.root, ROOT);
            pair.inspect(|&pair| emit(pair, WORD_PAIR));
        } else {
            // A syllable says as much as it costs: a Han character more than a Thai letter.
            emit(atom.stem, SYLLABLE * atom.cost);
            pair.inspect(|&pair| emit(pair, atom.cost));
            previous_pair.inspect(|&pair| emit(join(pair, atom.stem), SYLLABLE_TRIPLE));
        }
    }
}

fn join(first: u64, second: u64) -> u64 {
    first.rotate_left(23).wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ second
}

/// A query's distinct features, numbered in order.
pub struct Query {
    numbers: HashMap<u64, usize>,
    /// Rules out most features without a map look-up.
    slots: Bits,
    pub weights: Vec<f32>,
    pub asks_for_number: bool,
}

impl Query {
    pub fn new(text: &str, vocabulary: &mut Vocabulary) -> Self {
        let mut query = Self {
            numbers: HashMap::default(),
            slots: Bits::up_to(SLOTS),
            weights: Vec::new(),
            asks_for_number: asks_for_number(text),
        };
        let mut reader = Reader::default();
        for word in Words::of(text).iter() {
            for &atom in vocabulary.atoms(text, word) {
                reader.read(atom, |feature, weight| {
                    query.slots.set(feature as usize % SLOTS, true);
                    query.numbers.entry(feature).or_insert_with(|| {
                        query.weights.push(weight);
                        query.weights.len() - 1
                    });
                });
            }
        }
        query
    }

    #[inline(always)]
    pub fn number(&self, feature: u64) -> Option<usize> {
        let may_be_ours = self.slots.contains(feature as usize % SLOTS);
        may_be_ours.then(|| self.numbers.get(&feature).copied())?
    }
}
