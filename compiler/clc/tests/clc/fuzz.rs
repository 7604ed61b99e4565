//! Mutation fuzzers. Whatever the input, the front end must give verified IR or an error, and must not panic.
//!
//! For a long run: `FUZZ_SEED=1 FUZZ_ROUNDS=1000000 cargo test -p cranecl-clc fuzz`. `FUZZ_CORPUS` names a folder of
//! further `.cl` files to mutate. An input that fails is saved, and the failure says where.

use crate::support::*;
use cranecl_clc::{Options, Stage};
use fastrand::Rng;
use std::panic::{AssertUnwindSafe, catch_unwind};

const DIRECTIVE_WORDS: &str = "\
    \n#define|\n#undef|\n#if|\n#ifdef|\n#elif|\n#else\n|\n#endif\n|\n#include|\n#line|\n#pragma|\n#pragma pack(|\
    \n#error|\n|#|##|(|)|,|...|__VA_ARGS__|__VA_OPT__(|defined|_Pragma(|__LINE__|__FILE__|__has_include(|\\\n|/*|*/|//|\"|'|??/|\
    \0|\r|é|“|<check.h>|0|CHECK|ID|JOIN";
const LANGUAGE_WORDS: &str = "\
    void|bool|char|int|unsigned|long|half|float|double|int2|float3|uchar4|long16|struct|union|enum|typedef|const|\
    volatile|static|extern|inline|kernel|global|local|constant|image2d_t|sampler_t|event_t|atomic_int|if|else|switch|\
    case|default|for|while|do|goto|break|continue|return|sizeof|vec_step|typeof|__attribute__((packed))|\
    __attribute__((aligned(|{|}|{}|(|)|[|]|[0]|[]|;|,|:|?|?:|.|->|...|=|+=|<<=|*|&|-|~|!|++|&&|/|<|.x|.hi|.s012|({|\
    })|0|1|-1|1.5f|0x7fffffffffffffff|\"s\"|true|NULL|(void)|(bool)|(int4)|twice|printf|as_int|convert_float4|zero|\
    report";
const BLOCK_WORDS: &str = "\
    ^|^{}|^{ return out; }()|(|)|{|}|({|})|;|,|=|*|&|?:|0|p|b|out|pipe|static|const|local|void|bool|half|return|sizeof|\
    queue_t|ndrange_t|__auto_type|CLK_NULL_EVENT|read_pipe(p, out)|get_kernel_work_group_size";
const OPTION_WORDS: &str = "\
    -D|-U|-I|-w|-Werror|-cl-std=|CL1.2|CL3.0|-create-library|-cl-fast-relaxed-math|=|\"|\\| |\n|(|)|,|#|A|é|/*";

fn pick<'a, T>(random: &mut Rng, items: &'a [T]) -> &'a T {
    random.choice(items).unwrap()
}

pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

/// Words and single other characters, each with the white space after it.
pub fn pieces(text: &str) -> Vec<&str> {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let pairs = text.char_indices().skip(1).zip(text.chars());
    let cuts = pairs.filter(|&((_, next), last)| !(next.is_whitespace() || is_word(next) && is_word(last)));
    let cuts: Vec<usize> = [0].into_iter().chain(cuts.map(|((index, _), _)| index)).chain([text.len()]).collect();
    cuts.windows(2).map(|pair| &text[pair[0]..pair[1]]).collect()
}

fn mutate(random: &mut Rng, original: &[&str], words: &[String]) -> String {
    let mut text = original.to_vec();
    for _ in 0..=random.usize(..3) {
        let (at, from) = (random.usize(..=text.len()), random.usize(..original.len()));
        let end = (at + pick(random, &[0, 1, 1, 1, 2, 5])).min(text.len());
        let replacement = match random.usize(..4) {
            0 => Vec::new(),
            1 => original[from..original.len().min(from + pick(random, &[1, 1, 3, 12]))].to_vec(),
            _ => vec![pick(random, words).as_str()],
        };
        text.splice(at..end, replacement);
    }
    text.concat()
}

fn mutants<'a>(corpus: &'a [String], words: &str) -> impl Fn(&mut Rng) -> String + Sync + 'a {
    let words: Vec<String> = words.split('|').flat_map(|word| [word.into(), format!("{word} ")]).collect();
    let corpus: Vec<Vec<&str>> = corpus.iter().map(|text| pieces(text)).collect();
    move |random| {
        let original = pick(random, &corpus);
        mutate(random, original, &words)
    }
}

fn fuzz(name: &str, generate: impl Fn(&mut Rng) -> String + Sync, test: impl Fn(&str) + Sync) {
    on_compiler_stack(|| {
        let mut random = Rng::with_seed(setting("FUZZ_SEED", 0));
        for _ in 0..setting("FUZZ_ROUNDS", 2000) {
            let input = generate(&mut random);
            if catch_unwind(AssertUnwindSafe(|| test(&input))).is_err() {
                let path = format!("{}/fuzz-{name}.txt", env!("CARGO_TARGET_TMPDIR"));
                std::fs::write(&path, input).unwrap();
                panic!("the input is saved in {path}");
            }
        }
    });
}

fn fuzz_sources(name: &str, words: &str) {
    let folders =
        ["programs", "extensions", "diagnostics"].map(String::from).into_iter().chain(std::env::var("FUZZ_CORPUS"));
    let files = folders.flat_map(|folder: String| files_in(&folder, "cl"));
    let corpus: Vec<String> = files.map(|file| String::from_utf8(file.text).unwrap()).collect();
    let headers = &[files_in("programs", "h"), files_in("diagnostics", "h")].concat();
    let build = Build { headers, stage: Stage::Compile, ..PLAIN };
    fuzz(name, mutants(&corpus, words), |source| drop(build.compile_here(source.as_bytes())));
}

#[test]
fn preprocessor() {
    fuzz_sources("preprocessor", DIRECTIVE_WORDS);
}

#[test]
fn parser_and_checker() {
    fuzz_sources("parser", LANGUAGE_WORDS);
}

#[test]
fn blocks_and_pipes() {
    let cases = include_str!("../dialect/accepted.txt").lines().filter_map(|line| line.strip_prefix("-cl-std=CL2.0 "));
    let whole = |case: &str| match case.contains("kernel ") {
        true => case.into(),
        false => format!("kernel void k(global int *out, pipe int p) {{ {case} }}"),
    };
    let (corpus, build) = (Vec::from_iter(cases.map(whole)), Build { options: "-cl-std=CL2.0", ..WITH_LIBRARY });
    fuzz("blocks", mutants(&corpus, BLOCK_WORDS), |source| drop(build.compile_here(source.as_bytes())));
}

#[test]
fn options() {
    let corpus =
        ["-D A=1 -DF(x,y)=x##y -I \"a b\" -cl-std=CL3.0 -w".into(), "-create-library -cl-denorms-are-zero".into()];
    fuzz("options", mutants(&corpus, OPTION_WORDS), |options| {
        for stage in [Stage::Build, Stage::Link] {
            match Options::parse(options, stage) {
                Ok(_) => drop(Build { options, stage, ..PLAIN }.compile_here(b"enum { F(B, C) = A };")),
                Err(error) => assert!(error.to_string().starts_with("error: ")),
            }
        }
    });
}

/// Each `@` stands for an expression and each `$` for a type.
const FORMS: &str = "\
    (@ + @)|(@ - @)|(@ * @)|(@ / @)|(@ % @)|(@ << @)|(@ & @)|(@ < @)|(@ == @)|(@ && @)|(@, @)|(@ ? @ : @)|(@ ?: @)|\
    (@ = @)|(@ += @)|(@ *= @)|(@ >>= @)|(- @)|(+ @)|(~@)|(!@)|(*@)|(& @)|(++@)|@--|@[@]|@.x|@.hi|@.zx|@.s|@.a|@->v|\
    (($)@)|(($)(@, @))|($){@}|($){@, @}|($){}|($){.v = @}|($){[1] = @}|sizeof(@)|twice(@)|pass(@)|printf(\"\", @)|\
    __builtin_astype(@, $)|__builtin_convertvector(@, $)|({ $ n = @; n; })|({ const $ n = {@}; n; })|\
    ({ $ n; n = @; })|({ constant $ n = @; n; })|({ if (@) return; @; })|({ switch (@) { case 1: @; } })|\
    ({ while (@) { @; break; } })|({ typeof(@) n = @; &n; })|({ return; @; })|({ __auto_type n = @; n; })|\
    __builtin_bswap32(@)|__builtin_ffs(@)|__builtin_reduce_add(@)|__builtin_shufflevector(@, @, 1, 2)|\
    __builtin_memcpy(@, @, 4)|__builtin_align_up(@, @)|__builtin_nontemporal_store(@, @)|__builtin_nontemporal_load(@)|\
    __builtin_choose_expr(0, @, @)|(U)@|($[2]){[0 ... 1] = @}|({ __asm__(\"\" : \"=r\"(@) : \"0\"(@)); })";
const LEAVES: &str = "0|1|2.5f|true|NULL|\"ab\"|b|c|i|u|f|v|w|t|s|p|q|a|e|k|image|sampler|counter|opaque|nothing()";
const TYPES: &str = "\
    void|bool|uchar|int|ulong|float|double|half|int2|float3|int4|S|Row|int *|global S *|constant char *|sampler_t|\
    event_t|atomic_int|volatile int4";

fn expand(random: &mut Rng, form: &str, depth: usize) -> String {
    let choose = |random: &mut Rng, list: &'static str| *pick(random, &Vec::from_iter(list.split('|')));
    let piece = |character| match character {
        '$' => choose(random, TYPES).into(),
        '@' if depth == 0 || (form != "@" && random.usize(..2) == 0) => format!("({})", choose(random, LEAVES)),
        '@' => {
            let form = choose(random, FORMS);
            expand(random, form, depth - 1)
        }
        other => other.to_string(),
    };
    form.chars().map(piece).collect()
}

/// Mutants seldom parse. These always do, and mix types at random.
#[test]
fn expressions() {
    let generate = |random: &mut Rng| {
        format!(
            "typedef int Row[2]; typedef struct {{ bool s; int4 v; Row a; }} S; constant S k = {{1, 2, 3}};
             typedef union {{ int s; S v; float3 a; }} U; void nothing(void); S pass(S s) {{ return s; }}
             kernel void test(global S *p, global struct Opaque *opaque, S s, image2d_t image, sampler_t sampler) {{
                 bool b; char c; int i, *q; ulong u; float f; int4 v; float3 w; volatile int2 t; const Row a = {{1}};
                 event_t e; local atomic_int counter;
                 {};
             }}",
            expand(random, "@", 3)
        )
    };
    fuzz("expressions", generate, |source| drop(PLAIN.compile_here(source.as_bytes())));
}
