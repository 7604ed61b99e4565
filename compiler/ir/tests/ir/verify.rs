use cranecl_ir::*;

#[test]
fn broken_rules_are_named() {
    for (statements, expected) in [
        ("y: i32 = fadd x, x\nreturn y", "`fadd` does not give i32 from (i32, i32)"),
        ("y: i64 = truncate x\nreturn x", "`truncate` does not give i64 from (i32)"),
        ("y: i32 = add y, 1\nreturn y", "does not dominate"),
        ("branch c, a, b\na:\ny: i32 = clz x\njump b\nb:\nreturn y", "does not dominate"),
        ("return y\ndead:\ny: i32 = clz x\nreturn y", "does not dominate"),
        ("branch x, a, a\na:\nreturn x", "is no bool"),
        ("jump a(c)\na(y: i32):\nreturn y", "the arguments differ"),
        ("return", "the results differ"),
        ("y: i32 = call @f(x)\nreturn y", "`call` does not give"),
        ("store 0x8:ptr.global, c\nreturn x", "`store` does not give"),
    ] {
        let module: Module = format!("function @f(x: i32, c: bool) -> i32 {{\n{statements}\n}}").parse().unwrap();
        let error = verify(&module).unwrap_err().to_string();
        assert!(error.starts_with("f: block") && error.contains(expected), "{statements}: {error}");
    }
}

fn reaches_avoiding(body: &Body, goal: Block, avoided: Block) -> bool {
    let (mut pending, mut seen) = (vec![body.entry()], vec![avoided]);
    while let Some(block) = pending.pop() {
        if !seen.contains(&block) {
            seen.push(block);
            pending.extend(body[block].terminator.edges().iter().map(|edge| edge.target));
        }
    }
    seen[1..].contains(&goal)
}

#[test]
fn dominance_matches_its_definition_on_random_graphs() {
    let mut random = fastrand::Rng::with_seed(1);
    for size in (2..14).cycle().take(500) {
        let mut builder = Builder::new(&[Type::BOOL]);
        (1..size).for_each(|_| _ = builder.body.add_block());
        let mut target = || Block::new(random.usize(1..size));
        for block in 0..size {
            builder.block = Block::new(block);
            builder.branch(Value::new(0), target(), target());
        }
        let (body, dominators) = (&builder.body, Dominators::new(&builder.body));
        for a in body.reverse_postorder() {
            for b in body.reverse_postorder() {
                assert_eq!(dominators.dominates(a, b), !reaches_avoiding(body, b, a), "{a} over {b} in {body}");
            }
        }
    }
}

#[test]
fn a_long_chain_of_early_exits_needs_no_stack() {
    let mut builder = Builder::new(&[Type::BOOL]);
    let exit = builder.body.add_block();
    for _ in 0..200_000 {
        let next = builder.body.add_block();
        builder.branch(Value::new(0), next, exit);
        builder.block = next;
    }
    let signature = Signature { params: vec![Type::BOOL], results: vec![] };
    assert_eq!(verify_body(&Module::default(), &signature, &builder.body), Ok(()));
}
