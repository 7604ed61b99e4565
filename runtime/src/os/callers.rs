//! Which of the application's functions called the driver.

use elf::ElfBytes;
use elf::abi::{ET_EXEC, STT_FUNC};
use elf::endian::NativeEndian;
use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Enough to get past the driver's own and the loader's.
const MAX_FRAMES: usize = 24;

/// The return addresses on a thread's stack, innermost first.
#[derive(Default)]
pub struct Callers(Vec<usize>);

/// The file that an address is in, and where it was loaded.
fn object_at(address: usize) -> Option<(PathBuf, usize)> {
    let mut info = std::mem::MaybeUninit::uninit();
    // SAFETY: `dladdr` takes any address, and on success fills `info`, whose file name is a C string.
    unsafe {
        let info = (libc::dladdr(address as *const _, info.as_mut_ptr()) != 0).then(|| info.assume_init())?;
        Some((OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes()).into(), info.dli_fbase as usize))
    }
}

/// `dladdr` knows only exported symbols, which a program's own functions seldom are.
fn function_at(path: &Path, address: usize, base: usize) -> Option<String> {
    // SAFETY: the file is mapped as code already, so it does not change.
    let bytes = unsafe { memmap2::Mmap::map(&std::fs::File::open(path).ok()?) }.ok()?;
    let file = ElfBytes::<NativeEndian>::minimal_parse(&bytes).ok()?;
    let wanted = if file.ehdr.e_type == ET_EXEC { address } else { address - base } as u64;
    [file.symbol_table(), file.dynamic_symbol_table()].into_iter().flatten().flatten().find_map(|(symbols, names)| {
        let mut functions = symbols.iter().filter(|symbol| symbol.st_symtype() == STT_FUNC);
        let function = functions.find(|symbol| wanted.wrapping_sub(symbol.st_value) < symbol.st_size)?;
        Some(names.get(function.st_name as usize).ok()?.into())
    })
}

impl Callers {
    pub fn current() -> Self {
        let mut frames = [std::ptr::null_mut(); MAX_FRAMES];
        // SAFETY: the call is told how much room there is.
        let count = unsafe { libc::backtrace(frames.as_mut_ptr(), MAX_FRAMES as libc::c_int) };
        Self(frames.iter().take(count as usize).map(|&frame| frame as usize).collect())
    }

    /// The first outside the driver and the loader, as `'solve' in solver`, or without symbols as `solver+0x1a2b`.
    pub fn describe(&self) -> Option<String> {
        let base_of = |address: usize| Some(object_at(address)?.1);
        // SAFETY: the call takes no pointers.
        let program = base_of(unsafe { libc::getauxval(libc::AT_PHDR) } as usize);
        let own = base_of(object_at as *const () as usize);
        // A call may be the last instruction of its function.
        let frames = self.0.iter().map(|address| address.saturating_sub(1));
        frames.skip_while(|&address| base_of(address) != own).find_map(|address| {
            let (path, base) = object_at(address).filter(|&(_, base)| Some(base) != own)?;
            let path = if Some(base) == program { std::env::current_exe().ok()? } else { path };
            let name = Some(path.file_name()?.to_string_lossy()).filter(|name| !name.starts_with("libOpenCL"))?;
            Some(match function_at(&path, address, base) {
                Some(function) => format!("'{function}' in {name}"),
                None => format!("{name}+{:#x}", address - base),
            })
        })
    }
}
