//! Nested cycles, which stand in for loops where the flow is irreducible. Lanes meet only in the same round of each.
//!
//! A cycle is a strongly connected set of blocks, and its first block counts its rounds. Without the edges to that block,
//! the set falls into smaller cycles and single blocks, which can be put in order.

use crate::*;

pub(super) struct Cycles {
    /// For each block: the rank of each cycle around it among that cycle's neighbours, and then its own.
    ranks: SecondaryMap<Block, Vec<u32>>,
}

impl Cycles {
    pub fn new(body: &Body, flow: &Flow) -> Self {
        let mut ranks: SecondaryMap<Block, Vec<u32>> = SecondaryMap::new();
        let mut sets = vec![body.reverse_postorder()];
        while let Some(set) = sets.pop() {
            let (first, outer) = (set[0], ranks[set[0]].clone());
            let ways_in = |block: Block| if block == first { &[][..] } else { flow.predecessors(block) };
            // Kosaraju's second pass: in this order, what leads to a block and is still unranked is in its cycle.
            for (&start, rank) in set.iter().zip(0..) {
                if ranks[start] != outer {
                    continue;
                }
                let (mut found, mut edges) = (vec![start], 0);
                while let Some(block) = found.pop() {
                    if ranks[block] == outer && flow.is_reachable(block) {
                        ranks[block].push(rank);
                        found.extend(ways_in(block));
                    }
                    edges += usize::from(block == start);
                }
                if edges > 1 {
                    sets.push(set.iter().copied().filter(|&block| ranks[block] == ranks[start]).collect());
                }
            }
        }
        Self { ranks }
    }

    /// Brings the rounds of the cycles around a work-item up to date, as it follows an edge.
    pub fn follow(&self, from: Block, to: Block, rounds: &mut Vec<u64>) {
        let [(_, around_from), (&rank, around_to)] =
            [from, to].map(|block| self.ranks[block].split_last().expect("it is reachable"));
        let shared = around_from.iter().zip(around_to).take_while(|(a, b)| a == b).count();
        rounds.truncate(shared);
        if let Some(count) = rounds.last_mut().filter(|_| shared == around_to.len() && rank == 0) {
            *count += 1;
        }
        rounds.resize(around_to.len(), 0);
    }

    pub fn write_progress(&self, block: Block, rounds: &[u64], progress: &mut Vec<u64>) {
        for (level, &rank) in self.ranks[block].iter().enumerate() {
            progress.push(rank.into());
            progress.extend(rounds.get(level));
        }
    }
}
