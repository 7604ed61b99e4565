use cranecl_clc::{Builtins, Files, Input, Options, Output, STACK_BYTES, SourceFile, Stage};
use cranecl_ir::{ConstantData, DeviceDescription, Feature, Interpreter, Module};
use std::path::{Path, PathBuf};

/// Stands in for the built-in library.
pub const DECLARATIONS: &str = "\
add(global volatile int*,int)\tint
add(global volatile uint*,uint)\tuint
twice(float)\tfloat\tlanewise
twice(int)\tint\tlanewise
";

#[derive(Clone, Copy)]
pub struct Build<'a> {
    pub options: &'a str,
    pub stage: Stage,
    pub pedantic: bool,
    /// The device has every other feature.
    pub lacks: &'a [Feature],
    pub headers: &'a [SourceFile],
    pub files: Files<'a>,
    /// Absent for the real library, which is then linked in.
    pub declarations: Option<&'a str>,
    pub compiler: fn(&Input) -> Output,
}

pub const PLAIN: Build = Build {
    options: "",
    stage: Stage::Build,
    pedantic: false,
    lacks: &[],
    headers: &[],
    files: Files::Recorded(&[]),
    declarations: Some(DECLARATIONS),
    compiler: cranecl_clc::compile,
};

pub const WITH_LIBRARY: Build = Build { declarations: None, ..PLAIN };
pub const CL1_2: Build = Build { options: "-cl-std=CL1.2", ..PLAIN };
pub const CL3_0: Build = Build { options: "-cl-std=CL3.0", ..PLAIN };

impl Build<'_> {
    /// Compiles on this thread, and verifies the result.
    pub fn compile_here(self, source: &[u8]) -> Output {
        let features = Feature::ALL.iter().copied().filter(|feature| !self.lacks.contains(feature)).collect();
        let device = DeviceDescription { features, ..DeviceDescription::cpu() };
        let mut options = Options::parse(self.options, self.stage).unwrap();
        options.pedantic = self.pedantic;
        let mut output = (self.compiler)(&Input {
            name: "test.cl",
            source,
            options: &options,
            headers: self.headers,
            files: self.files,
            device: &device,
            builtins: self.declarations.map_or(cranecl_builtins::declarations(), Builtins::new),
        });
        if let (Some(module), None) = (&mut output.module, self.declarations) {
            cranecl_builtins::link(module).unwrap();
        }
        match &output.module {
            Some(module) => cranecl_ir::verify(module).unwrap_or_else(|error| panic!("{error}")),
            None => assert!(output.log.contains("error: "), "a failure without an error: {}", output.log),
        }
        output
    }

    pub fn compile(self, source: impl AsRef<[u8]>) -> Output {
        let source = source.as_ref();
        on_compiler_stack(|| self.compile_here(source))
    }

    #[track_caller]
    pub fn module(self, source: impl AsRef<[u8]>) -> Module {
        let output = self.compile(source);
        assert_eq!(output.log, "");
        output.module.unwrap()
    }

    /// The value of `VALUE` after the source, as an `int`.
    #[track_caller]
    pub fn value(self, source: impl AsRef<[u8]>) -> i32 {
        run(&self.module([source.as_ref(), b"\nkernel void test(global int *o, int zero) { *o = VALUE; }"].concat()))[0]
    }

    /// The source builds with this warning, which pedantry makes an error.
    #[track_caller]
    pub fn flags(self, source: impl AsRef<[u8]>, message: &str) -> Module {
        let output = self.compile(&source);
        assert!(output.unportable > 0 && output.log.contains(message), "no '{message}' in:\n{}", output.log);
        assert!(Build { pedantic: true, ..self }.compile(&source).module.is_none());
        output.module.expect(&output.log)
    }

    #[track_caller]
    pub fn refuses(self, source: impl AsRef<[u8]>, message: &str) {
        let output = self.compile(source);
        assert!(output.module.is_none() && output.log.contains(message), "no '{message}' in:\n{}", output.log);
    }
}

pub fn on_compiler_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        thread.unwrap().join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Runs `test(global int *, int zero)`, and gives the buffer and what was printed.
pub fn run_printing(module: &Module) -> ([i32; 64], String) {
    let mut buffer = [0; 64];
    let printed = std::sync::Mutex::new(String::new());
    let sink = |text: &[u8]| {
        *printed.lock().unwrap() += std::str::from_utf8(text).unwrap();
        true
    };
    let data = ConstantData::new(module).unwrap();
    let arguments = [vec![buffer.as_mut_ptr() as u64], vec![0]];
    let mut interpreter = Interpreter::new(module, data.addresses()).printing_to(&sink);
    // SAFETY: the tests' kernels stay within the buffer and their own variables.
    unsafe { interpreter.call(module.function_named("test").unwrap(), &arguments) }.unwrap();
    (buffer, printed.lock().unwrap().clone())
}

pub fn run(module: &Module) -> [i32; 64] {
    run_printing(module).0
}

pub fn header(name: &str, text: &str) -> SourceFile {
    SourceFile { name: name.into(), text: text.into() }
}

/// The files with an extension in a folder of the tests, in order.
pub fn files_in(folder: &str, extension: &str) -> Vec<SourceFile> {
    let entries = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder)).unwrap();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.sort();
    assert!(!paths.is_empty());
    let read =
        |path: &PathBuf| header(path.file_name().unwrap().to_str().unwrap(), &std::fs::read_to_string(path).unwrap());
    paths.iter().map(read).collect()
}

/// A kernel with this body.
pub fn kernel(body: &str) -> String {
    format!("kernel void test(global int *o, int zero) {{ {body} }}")
}
