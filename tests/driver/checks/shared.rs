//! Memory that kernels reach by its address.

use super::*;
use crate::api::calls::*;

const FINE: cl_svm_mem_flags = CL_MEM_SVM_FINE_GRAIN_BUFFER;

/// Sixteen numbers.
fn allocate(cl: &Session, flags: cl_svm_mem_flags) -> *mut i32 {
    cl!(clSVMAlloc(cl.context, flags, 64, 0)).cast()
}

/// Runs 16 work-items with `rows[0]` as the argument `p`, and with all rows behind a table. Gives the reports.
fn reports(body: &str, rows: impl Fn(&Session) -> [*mut i32; 2]) -> Vec<String> {
    let output = checked("memory,races,uninit", &[], |cl| {
        let kernel = cl.kernel(&format!(
            "#define ROW(n) ((global int *)rows[n])
            kernel void k(global int *p, global const ulong *rows) {{ int i = get_global_id(0); {body} }}"
        ));
        let rows = rows(cl);
        ok(cl!(clSetKernelExecInfo(kernel.handle, CL_KERNEL_EXEC_INFO_SVM_PTRS, 16, from(&rows))));
        kernel.run(16, &[&Pointer(rows[0]), &cl.buffer(&rows.map(|row| row as u64))]);
    });
    let reports = headlines(&output);
    assert_eq!(output.status.code(), Some((!reports.is_empty()).into()), "{}", text(&output.stderr));
    reports
}

#[track_caller]
fn expect(reports: Vec<String>, words: &[&str]) {
    let is_right = reports.len() == 1 && words.iter().all(|word| reports[0].contains(word));
    assert!(is_right || is_own_process(), "{reports:?}");
}

fn two_allocations(cl: &Session) -> [*mut i32; 2] {
    [allocate(cl, FINE), allocate(cl, FINE)]
}

fn host_memory(_: &Session) -> [*mut i32; 2] {
    [(); 2].map(|()| vec![0; 16].leak().as_mut_ptr())
}

#[test]
fn a_pointer_may_go_anywhere_in_its_allocation() {
    let middles = |cl: &Session| two_allocations(cl).map(|start| start.wrapping_add(8));
    assert_eq!(reports("p[i - 8] += ROW(1)[7 - i] + ROW(0)[i - 8];", middles), [""; 0]);
    assert_eq!(reports("p[i] += ROW(1)[15 - i] + ROW(0)[i];", host_memory), [""; 0]);
}

#[test]
fn a_pointer_may_not_leave_its_allocation() {
    expect(reports("p[i + 1] = 0;", two_allocations), &["memory: out-of-bounds write", "64 of the argument 'p'"]);
    expect(reports("p[i] = ROW(1)[i - 1];", two_allocations), &["memory: out-of-bounds read", "-4 of the allocation"]);
    let read_only = |cl: &Session| [allocate(cl, FINE), allocate(cl, FINE | CL_MEM_READ_ONLY)];
    expect(reports("ROW(1)[i] = 0;", read_only), &["memory: write", "read-only"]);
    let unmapped = |cl: &Session| [allocate(cl, FINE), std::ptr::without_provenance_mut(256)];
    expect(reports("p[i] = ROW(1)[i];", unmapped), &["memory: read", "leads to no object"]);
}

#[test]
fn memory_that_is_no_argument_can_race() {
    expect(reports("*ROW(1) = i;", two_allocations), &["races: write", "of the allocation"]);
    expect(reports("*ROW(1) = i;", host_memory), &["races: write", "in the host's memory"]);
    // The argument itself is only read.
    expect(reports("ROW(0)[i] = p[i ^ 1] + i;", two_allocations), &["races: "]);
}

#[test]
fn only_memory_that_the_host_can_not_write_unseen_starts_unwritten() {
    let coarse = |cl: &Session| {
        let rows = [allocate(cl, 0), allocate(cl, 0)];
        write_at(cl, rows[1], &[1; 15]);
        rows
    };
    expect(reports("p[i] = ROW(1)[i];", coarse), &["uninit: ", "from the allocation"]);
    assert_eq!(reports("p[i] = ROW(1)[i];", two_allocations), [""; 0]);
}
