//! A table of Rust values, each of which lives as long as the cell that owns it. The cell knows its row by number.

use glowplug_heap::{Generation, Heap};

pub(crate) struct OwnedRows<T> {
    /// Each has its owner's offset.
    rows: Vec<Option<(u32, T)>>,
    free: Vec<u32>,
    /// Those whose owners may be young. A young collection need look at no others.
    young: Vec<u32>,
}

impl<T> Default for OwnedRows<T> {
    fn default() -> Self {
        OwnedRows { rows: Vec::new(), free: Vec::new(), young: Vec::new() }
    }
}

impl<T> OwnedRows<T> {
    pub(crate) fn add(&mut self, owner: u32, value: T) -> u32 {
        let row = self.free.pop().unwrap_or_else(|| {
            self.rows.push(None);
            self.rows.len() as u32 - 1
        });
        self.rows[row as usize] = Some((owner, value));
        self.young.push(row);
        row
    }

    #[inline]
    pub(crate) fn get(&self, row: u32) -> Option<&T> {
        self.rows.get(row as usize)?.as_ref().map(|(_, value)| value)
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, row: u32) -> Option<&mut T> {
        self.rows.get_mut(row as usize)?.as_mut().map(|(_, value)| value)
    }

    pub(crate) fn set_owner(&mut self, row: u32, new_owner: u32) {
        if let Some((owner, _)) = &mut self.rows[row as usize] {
            *owner = new_owner;
            self.young.push(row);
        }
    }

    pub(crate) fn remove(&mut self, row: u32) -> Option<T> {
        let (_, value) = self.rows[row as usize].take()?;
        self.free.push(row);
        Some(value)
    }

    /// The number and the owner of each row, with its value.
    pub(crate) fn iter(&self) -> impl Iterator<Item = ((u32, u32), &T)> {
        (0..).zip(&self.rows).filter_map(|(row, entry)| entry.as_ref().map(|(owner, value)| ((row, *owner), value)))
    }

    pub(crate) fn take_all(&mut self) -> impl Iterator<Item = T> + use<T> {
        std::mem::take(self).rows.into_iter().flatten().map(|(_, value)| value)
    }

    /// Takes out the values whose owners a collection has not marked.
    pub(crate) fn sweep(&mut self, heap: &Heap, generation: Generation) -> Vec<T> {
        let mut rows = std::mem::take(&mut self.young);
        if generation == Generation::All {
            rows = (0..self.rows.len() as u32).collect();
        }
        rows.retain(|&row| {
            let Some((owner, _)) = self.rows[row as usize] else { return false };
            if heap.is_marked(owner) && heap.will_trace(owner) {
                self.young.push(row);
            }
            !heap.is_marked(owner)
        });
        rows.into_iter().filter_map(|row| self.remove(row)).collect()
    }
}
