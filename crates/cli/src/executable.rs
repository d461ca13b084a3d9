//! Self-contained programs: a copy of this executable, with a payload in it.
//!
//! The payload is a loaded segment and a section of the ELF file, so the kernel maps it and `strip` keeps it. Its segment takes the
//! place of a note's in the table, since the table has no room to grow.

use crate::snapshot::replace;
use glowplug::SNAPSHOT_ALIGNMENT;
use glowplug_node::Payload;
use object::elf::{self, FileHeader64, ProgramHeader64, SectionHeader64};
use object::{NativeEndian as Native, pod};
use std::fs::{self, File};
use std::hint::black_box;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// It is the file that is running, even if another has since taken its name.
const OWN_PATH: &str = "/proc/self/exe";
const SECTION_NAME: &[u8] = b".glowplug\0";
/// The file's header and its table of segments lie within this many bytes.
const HEADERS_SIZE: usize = 4096;
const ENDIAN: Native = Native {};

/// Two words to find it by in the file, how far the payload is from here in memory, and the lengths of the image and the archive.
/// Only a copy has those, so that a plain run learns with no system call that it has no payload.
#[used]
static MARKER: [AtomicU64; 5] = [
    AtomicU64::new(0x9d1c_64f7_30ab_e852),
    AtomicU64::new(0x47e2_b90d_c6f1_358a),
    AtomicU64::new(0),
    AtomicU64::new(0),
    AtomicU64::new(0),
];

fn marker() -> [u64; 5] {
    black_box(&MARKER).each_ref().map(|word| word.load(Relaxed))
}

/// None of it may be read unless [`is_whole`].
pub fn payload() -> Option<Payload<'static>> {
    let [_, _, distance, image_len, archive_len] = marker().map(|word| word as usize);
    let start = std::ptr::with_exposed_provenance((&raw const MARKER).addr() + distance);
    #[allow(unsafe_code)]
    // SAFETY: `with_payload` has put a read-only segment of this length there, which the kernel maps for the process's life.
    let bytes: &[u8] =
        (distance != 0).then(|| unsafe { std::slice::from_raw_parts(start, image_len + archive_len) })?;
    let (image, archive) = bytes.split_at(image_len);
    Some(Payload { image, archive })
}

fn segments_of(bytes: &mut [u8]) -> Option<&mut [ProgramHeader64<Native>]> {
    let (header, _) = pod::from_bytes::<FileHeader64<Native>>(bytes)
        .ok()
        .filter(|(header, _)| header.e_ident.magic == elf::ELFMAG)?;
    let (start, count) = (header.e_phoff.get(ENDIAN) as usize, header.e_phnum.get(ENDIAN).into());
    Some(pod::slice_from_bytes_mut(bytes.get_mut(start..)?, count).ok()?.0)
}

/// The kernel runs a file that has been cut short, and kills it when it reads past the end.
pub fn is_whole() -> bool {
    let check = || {
        let (mut file, mut headers) = (File::open(OWN_PATH).ok()?, vec![0; HEADERS_SIZE]);
        file.read_exact(&mut headers).ok()?;
        let ends = segments_of(&mut headers)?
            .iter()
            .map(|segment| segment.p_offset.get(ENDIAN) + segment.p_filesz.get(ENDIAN));
        Some(ends.max()? <= file.metadata().ok()?.len())
    };
    check().unwrap_or(true)
}

/// Has the table of sections list the payload. Both it and their names move to the end of the file.
fn add_section(bytes: &mut Vec<u8>, segment: &ProgramHeader64<Native>) -> Option<()> {
    let header = *pod::from_bytes::<FileHeader64<Native>>(bytes).ok()?.0;
    let (start, count) = (header.e_shoff.get(ENDIAN) as usize, header.e_shnum.get(ENDIAN));
    let mut sections =
        pod::slice_from_bytes::<SectionHeader64<Native>>(bytes.get(start..)?, count.into()).ok()?.0.to_vec();
    let mut section = *sections.first()?;
    let table = sections.get_mut(usize::from(header.e_shstrndx.get(ENDIAN)))?;
    let old_names = bytes.get(table.sh_offset.get(ENDIAN) as usize..)?.get(..table.sh_size.get(ENDIAN) as usize)?;
    section.sh_name.set(ENDIAN, old_names.len() as u32);
    let names = [old_names, SECTION_NAME].concat();
    table.sh_offset.set(ENDIAN, bytes.len() as u64);
    table.sh_size.set(ENDIAN, names.len() as u64);
    bytes.extend(names);

    section.sh_type.set(ENDIAN, elf::SHT_PROGBITS);
    section.sh_flags.set(ENDIAN, elf::SHF_ALLOC.into());
    (section.sh_addr, section.sh_offset) = (segment.p_vaddr, segment.p_offset);
    (section.sh_size, section.sh_addralign) = (segment.p_filesz, segment.p_align);
    sections.push(section);
    let table_start = bytes.len().next_multiple_of(align_of::<u64>());
    bytes.resize(table_start, 0);
    bytes.extend(pod::bytes_of_slice(&sections));
    let (header, _) = pod::from_bytes_mut::<FileHeader64<Native>>(bytes).ok()?;
    header.e_shoff.set(ENDIAN, table_start as u64);
    header.e_shnum.set(ENDIAN, count + 1);
    Some(())
}

/// `None` if the bytes are not this program as the linker or `strip` left it.
fn with_payload(mut bytes: Vec<u8>, Payload { image, archive }: Payload) -> Option<Vec<u8>> {
    let own_marker = marker().map(u64::to_ne_bytes);
    let marker_index = bytes.as_chunks().0.windows(own_marker.len()).position(|window| window == own_marker)?;
    let (position, marker_position) =
        ((bytes.len() as u64).next_multiple_of(SNAPSHOT_ALIGNMENT), 8 * marker_index as u64);

    let segments = segments_of(&mut bytes)?;
    let loaded = || segments.iter().filter(|segment| segment.p_type.get(ENDIAN) == elf::PT_LOAD);
    let end = loaded().map(|segment| segment.p_vaddr.get(ENDIAN) + segment.p_memsz.get(ENDIAN)).max()?;
    let marker_address = loaded().find_map(|segment| {
        let within = marker_position.checked_sub(segment.p_offset.get(ENDIAN))?;
        (within < segment.p_filesz.get(ENDIAN)).then(|| segment.p_vaddr.get(ENDIAN) + within)
    })?;
    let (address, size) = (end.next_multiple_of(SNAPSHOT_ALIGNMENT), (image.len() + archive.len()) as u64);
    // Loaded segments must be in the order of their addresses.
    let mut after_loaded = segments.iter_mut().rev().take_while(|segment| segment.p_type.get(ENDIAN) != elf::PT_LOAD);
    let segment = after_loaded.find(|segment| segment.p_type.get(ENDIAN) == elf::PT_NOTE)?;
    segment.p_type.set(ENDIAN, elf::PT_LOAD);
    segment.p_flags.set(ENDIAN, elf::PF_R);
    segment.p_offset.set(ENDIAN, position);
    segment.p_vaddr.set(ENDIAN, address);
    segment.p_filesz.set(ENDIAN, size);
    segment.p_align.set(ENDIAN, SNAPSHOT_ALIGNMENT);
    (segment.p_paddr, segment.p_memsz) = (segment.p_vaddr, segment.p_filesz);
    let segment = *segment;

    let words = [address - marker_address, image.len() as u64, archive.len() as u64].map(u64::to_ne_bytes);
    bytes.as_chunks_mut().0[marker_index + 2..][..words.len()].copy_from_slice(&words);
    bytes.resize(position as usize, 0);
    bytes.extend(image.iter().chain(archive));
    // A file with no table of sections runs as well.
    let _ = add_section(&mut bytes, &segment);
    Some(bytes)
}

/// Gives the size of what it wrote.
pub fn write(path: &Path, contents: Payload) -> io::Result<u64> {
    if !cfg!(target_os = "linux") || payload().is_some() {
        return Err(io::Error::other("only the glowplug command on Linux builds executables"));
    }
    let bytes = with_payload(fs::read(OWN_PATH)?, contents);
    let bytes = bytes
        .ok_or_else(|| io::Error::other("the glowplug executable has been packed or changed, and cannot be copied"))?;
    replace(path, 0o777, |file| file.write_all(&bytes)).map(|()| bytes.len() as u64)
}
