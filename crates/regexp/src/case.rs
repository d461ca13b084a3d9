//! Which characters match each other under the `i` flag.

use crate::charset::CharSet;

/// The characters that have other cases, in order, each with the index of the next one in its ring of equals.
#[derive(Clone, Copy)]
pub struct CaseTable(&'static [(u32, u16)]);

static LEGACY: &[(u32, u16)] = &include!(concat!(env!("OUT_DIR"), "/legacy_case.rs"));
static UNICODE: &[(u32, u16)] = &include!(concat!(env!("OUT_DIR"), "/unicode_case.rs"));

impl CaseTable {
    pub fn new(unicode: bool) -> CaseTable {
        CaseTable(if unicode { UNICODE } else { LEGACY })
    }

    /// The other members of the ring at `start`.
    fn ring(self, start: usize) -> impl Iterator<Item = u32> {
        let next = move |&index: &usize| Some(usize::from(self.0[index].1)).filter(|&next| next != start);
        std::iter::successors(next(&start), next).map(move |index| self.0[index].0)
    }

    fn others(self, character: u32) -> impl Iterator<Item = u32> {
        self.0.binary_search_by_key(&character, |entry| entry.0).into_iter().flat_map(move |index| self.ring(index))
    }

    pub fn equal(self, first: u32, second: u32) -> bool {
        first == second || self.others(first).any(|other| other == second)
    }

    /// The same character for all that are equal.
    pub fn representative(self, character: u32) -> u32 {
        self.others(character).fold(character, u32::min)
    }

    /// Adds the other cases of the characters in `first..=last`.
    pub fn add_others(self, set: &mut CharSet, first: u32, last: u32) {
        let start = self.0.partition_point(|entry| entry.0 < first);
        for index in (start..self.0.len()).take_while(|&index| self.0[index].0 <= last) {
            self.ring(index).filter(|other| !(first..=last).contains(other)).for_each(|other| set.add(other));
        }
    }

    /// Adds the other cases of every member.
    pub fn close(self, set: &mut CharSet) {
        let mut others = CharSet::default();
        for (index, &(character, _)) in self.0.iter().enumerate() {
            if !set.contains(character) && self.ring(index).any(|other| set.contains(other)) {
                others.add(character);
            }
        }
        set.unite(&others);
    }
}
