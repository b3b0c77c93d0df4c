//! Sets of positions, one bit each: a text's analysis stays a fraction of its size.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bits {
    pub blocks: Vec<u64>,
}

impl Bits {
    /// An empty set with room for the positions `0..=last`.
    pub fn up_to(last: usize) -> Self {
        Self { blocks: vec![0; last / 64 + 1] }
    }

    #[inline]
    pub fn set(&mut self, position: usize, on: bool) {
        self.blocks[position / 64] |= u64::from(on) << (position % 64);
    }

    /// Adds `first + i` for each bit `i` of `mask`.
    #[inline]
    pub fn set_many(&mut self, first: usize, mask: u64) {
        let wide = u128::from(mask) << (first % 64);
        self.blocks[first / 64] |= wide as u64;
        if let Some(next) = self.blocks.get_mut(first / 64 + 1) {
            *next |= (wide >> 64) as u64;
        }
    }

    #[inline]
    pub fn contains(&self, position: usize) -> bool {
        self.blocks[position / 64] >> (position % 64) & 1 == 1
    }

    pub fn clear(&mut self, positions: Range<usize>) {
        for position in positions {
            self.blocks[position / 64] &= !(1 << (position % 64));
        }
    }

    pub fn count(&self) -> usize {
        self.blocks.iter().map(|block| block.count_ones() as usize).sum()
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.iter_from(0)
    }

    #[inline]
    pub fn iter_from(&self, first: usize) -> impl Iterator<Item = usize> {
        let mut index = first / 64;
        let mut block = self.blocks[index] & (u64::MAX << (first % 64));
        std::iter::from_fn(move || {
            while block == 0 {
                index += 1;
                block = *self.blocks.get(index)?;
            }
            let position = index * 64 + block.trailing_zeros() as usize;
            block &= block - 1;
            Some(position)
        })
    }

    /// Each block that `positions` touches, with its index and without the members outside them.
    #[inline(always)]
    fn blocks_in(&self, positions: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
        let Range { start, end } = positions;
        (start / 64..end.div_ceil(64)).map(move |index| {
            let from_start = u64::MAX << start.saturating_sub(index * 64);
            let to_end = u64::MAX >> (index * 64 + 64).saturating_sub(end);
            (index, self.blocks[index] & from_start & to_end)
        })
    }

    #[inline(always)]
    pub fn count_in(&self, positions: Range<usize>) -> u32 {
        let mut count = 0;
        for (_, block) in self.blocks_in(positions) {
            count += block.count_ones();
        }
        count
    }

    #[inline]
    pub fn iter_in(&self, positions: Range<usize>) -> impl Iterator<Item = usize> {
        let members = |(index, block)| ones(block).map(move |bit| index * 64 + bit);
        self.blocks_in(positions).flat_map(members)
    }

    /// The member that has `rank` members before it.
    #[inline(always)]
    pub fn nth(&self, mut rank: usize) -> usize {
        for (index, &block) in self.blocks.iter().enumerate() {
            let members = block.count_ones() as usize;
            if rank < members {
                return index * 64 + ones(block).nth(rank).expect("counted above");
            }
            rank -= members;
        }
        panic!("rank is past the last member");
    }

    pub fn heap_bytes(&self) -> usize {
        self.blocks.capacity() * size_of::<u64>()
    }
}

/// [`Bits`] that can count the members before a position in constant time.
pub struct RankedBits {
    pub bits: Bits,
    before_block: Vec<u32>,
}

impl RankedBits {
    pub fn new(bits: Bits) -> Self {
        let mut total = 0;
        let before = |block: &u64| {
            total += block.count_ones();
            total - block.count_ones()
        };
        Self { before_block: bits.blocks.iter().map(before).collect(), bits }
    }

    #[inline]
    pub fn rank(&self, position: usize) -> u32 {
        let earlier = self.bits.blocks[position / 64] & !(u64::MAX << (position % 64));
        self.before_block[position / 64] + earlier.count_ones()
    }

    pub fn heap_bytes(&self) -> usize {
        self.bits.heap_bytes() + self.before_block.capacity() * size_of::<u32>()
    }
}

/// The positions of a mask's set bits, lowest first.
#[inline]
pub fn ones(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(position)
    })
}
