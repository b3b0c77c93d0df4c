//! One pass over a new text, to find its stopwords and the query's words.

use fearless_simd::dispatch;

use super::query::{Matches, Query};
use super::sieve::Sieve;
use crate::bits::{Bits, ones};
use crate::cpu;
use crate::terms::Lexicon;
use crate::words::Words;

/// The positions of the words that are not stopwords, and of the query's.
pub fn read<'q>(
    query: &'q Query,
    text: &str,
    words: &Words,
    word_count: usize,
) -> (Bits, Matches<'q>) {
    let mut scan =
        Scan { query, text, kept: Bits::up_to(word_count), matches: Matches::new(query) };
    Lexicon::with(query.language, |lexicon| match query.language.name() {
        "english" => dispatch!(cpu::level(), _ => scan.block_by_block(words, lexicon)),
        _ => scan.word_by_word(words, lexicon),
    });
    (scan.kept, scan.matches)
}

struct Scan<'q, 't> {
    query: &'q Query,
    text: &'t str,
    kept: Bits,
    matches: Matches<'q>,
}

impl Scan<'_, '_> {
    fn word_by_word(&mut self, words: &Words, lexicon: &mut Lexicon) {
        let mut rank = 0;
        for (position, word) in words.iter().enumerate() {
            let (term, is_stopword) = lexicon.look_up(self.text, word);
            self.kept.set(position, !is_stopword);
            if let Some(unigram) = self.query.unigram(term) {
                self.matches.push(unigram, position as u32, rank);
            }
            rank += u32::from(!is_stopword);
        }
    }

    #[inline(always)]
    fn block_by_block(&mut self, words: &Words, lexicon: &mut Lexicon) {
        let sieve = Sieve::new(self.query);
        let (mut position, mut rank) = (0, 0);
        for (block, &starts) in words.starts.blocks.iter().enumerate() {
            let mut sifted = sieve.sift(self.text, words, block);
            for bit in ones(sifted.unsettled) {
                let place = count_below(starts, bit as u32);
                let (term, is_stopword) =
                    lexicon.look_up(self.text, words.starting_at(block * 64 + bit));
                sifted.kept &= !(u64::from(is_stopword) << place);
                if let Some(unigram) = self.query.unigram(term) {
                    self.matches.push(
                        unigram,
                        position + place,
                        rank + count_below(sifted.kept, place),
                    );
                }
            }
            self.kept.set_many(position as usize, sifted.kept);
            position += starts.count_ones();
            rank += sifted.kept.count_ones();
        }
    }
}

fn count_below(mask: u64, bit: u32) -> u32 {
    (mask & !(u64::MAX << bit)).count_ones()
}
