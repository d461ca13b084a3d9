//! Loads and stores. An address that no instruction can hold is first worked out in `ADDRESS_SCRATCH`.

use super::Masm;
use super::encode::{Sum, fields};
use super::registers::ADDRESS_SCRATCH;
use crate::Width::W64;
use crate::{Mem, Reg, Width};

/// The bits that tell loads and stores apart, in any form of address.
#[derive(Clone, Copy)]
pub(super) enum Access {
    Store = 0,
    Load = 0x0040_0000,
    LoadSigned32 = 0x00c0_0000,
    StoreFloat = 0x0400_0000,
    LoadFloat = 0x0440_0000,
}

/// The bits of an access of this size that hold its address. They stay good until `ADDRESS_SCRATCH` is next used.
#[derive(Clone, Copy)]
pub(super) struct Address(u32);

impl Address {
    fn with_offset(width: Width, base: Reg, offset: i32) -> Option<Address> {
        let (size, scaled) = (width as u32, offset >> width as u32);
        let form = match offset {
            0.. if scaled << size == offset && scaled < 0x1000 => 0x3900_0000 | (scaled as u32) << 10,
            -256..256 => 0x3800_0000 | (offset as u32 & 0x1ff) << 12,
            _ => return None,
        };
        Some(Address(size << 30 | form | fields(0, base.0, 0)))
    }

    fn with_index(width: Width, base: Reg, index: Reg, is_scaled: bool) -> Address {
        Address((width as u32) << 30 | 0x3820_6800 | u32::from(is_scaled) << 12 | fields(0, base.0, index.0))
    }
}

impl Masm {
    #[inline]
    pub(super) fn address(&mut self, width: Width, mem: Mem) -> Address {
        let Mem { base, scale_log2, disp, .. } = mem;
        let index = (mem.index != Mem::NO_INDEX).then_some(Reg(mem.index));
        match (index, Address::with_offset(width, if index.is_some() { ADDRESS_SCRATCH } else { base }, disp)) {
            _ if mem.listed => self.mov_listed(ADDRESS_SCRATCH, disp as u32),
            (None, Some(address)) => return address,
            (Some(index), _) if disp == 0 && [0, width as u8].contains(&scale_log2) => {
                return Address::with_index(width, base, index, scale_log2 != 0);
            }
            (Some(index), Some(address)) => {
                self.sum(Sum::Add, W64, ADDRESS_SCRATCH, base, index, scale_log2);
                return address;
            }
            (_, None) => {
                self.constant(W64, ADDRESS_SCRATCH, disp as u64);
                if let Some(index) = index {
                    self.sum(Sum::Add, W64, ADDRESS_SCRATCH, ADDRESS_SCRATCH, index, scale_log2);
                }
            }
        }
        Address::with_index(width, base, ADDRESS_SCRATCH, false)
    }

    #[inline]
    pub(super) fn access_at(&mut self, access: Access, register: u8, address: Address) {
        self.emit(access as u32 | address.0 | u32::from(register));
    }

    #[inline]
    pub(super) fn access(&mut self, access: Access, width: Width, register: u8, mem: Mem) {
        let address = self.address(width, mem);
        self.access_at(access, register, address);
    }

    pub fn lea(&mut self, width: Width, dst: Reg, mem: Mem) {
        if mem.listed {
            self.mov_listed(ADDRESS_SCRATCH, mem.disp as u32);
            self.sum(Sum::Add, width, dst, mem.base, ADDRESS_SCRATCH, 0);
        } else if mem.index == Mem::NO_INDEX {
            self.sum_constant(Sum::Add, width, dst, mem.base, mem.disp);
        } else {
            self.sum(Sum::Add, width, dst, mem.base, Reg(mem.index), mem.scale_log2);
            if mem.disp != 0 {
                self.sum_constant(Sum::Add, width, dst, dst, mem.disp);
            }
        }
    }
}
