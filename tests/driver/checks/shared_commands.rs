//! Commands on memory that is known by its address.

use super::*;
use crate::api::calls::*;

const FINE: cl_svm_mem_flags = CL_MEM_SVM_FINE_GRAIN_BUFFER;
const COPY: &str = "kernel void k(global int *to, global const int *from) { *to = *from ? 1 : 2; }";

/// The kind of each error.
fn kinds_found(body: impl FnOnce(&Session)) -> Vec<String> {
    let output = checked("all", &[], body);
    let kind = |line: &String| Some(line.split_once("error: ")?.1.split_once(':')?.0.into());
    let kinds = Vec::from_iter(headlines(&output).iter().filter_map(kind));
    assert_eq!(output.status.code(), Some((!kinds.is_empty()).into()), "{}", text(&output.stderr));
    kinds
}

fn allocate(cl: &Session, flags: cl_svm_mem_flags, length: usize) -> *mut i32 {
    cl!(clSVMAlloc(cl.context, flags, 4 * length, 0)).cast()
}

#[test]
fn coarse_memory_must_be_written_and_unmapped_and_freed_once() {
    let found = kinds_found(|cl| {
        let (kernel, [to, from]) = (cl.kernel(COPY), [(); 2].map(|()| allocate(cl, 0, 1)));
        kernel.run(1, &[&Pointer(to), &Pointer(from)]);
        finished(enqueue!(clEnqueueSVMMap(cl.queue, CL_TRUE, CL_MAP_WRITE, from.cast(), 4)));
        kernel.run(1, &[]);
        (0..2).for_each(|_| cl!(clSVMFree(cl.context, to.cast())));
    });
    assert_eq!(found, ["uninit", "api", "api"]);
}

#[test]
fn every_way_of_filling_it_counts_and_fine_memory_may_be_shared_out() {
    let found = kinds_found(|cl| {
        let (kernel, buffer, mut own) = (cl.kernel(COPY), cl.buffer(&[1]), 1);
        let [mapped, read, output] = [(); 3].map(|()| allocate(cl, 0, 1));
        finished(enqueue!(clEnqueueSVMMap(cl.queue, CL_TRUE, CL_MAP_WRITE, mapped.cast(), 4)));
        finished(enqueue!(clEnqueueSVMUnmap(cl.queue, mapped.cast())));
        finished(enqueue!(clEnqueueReadBuffer(cl.queue, buffer.handle, CL_TRUE, 0, 4, read.cast())));
        let fine = allocate(cl, FINE, 2);
        for from in [mapped, read, fine, &raw mut own] {
            kernel.run(1, &[&Pointer(output), &Pointer(from)]);
        }
        let events = [0, 1].map(|index| {
            ok(Pointer(fine.wrapping_add(index)).set(&kernel, 0));
            launch(new_queue(cl, 0), kernel.handle, 1, &[])
        });
        _ = events.map(finished);
        assert_eq!(read_at(cl, fine, 2), [1, 1]);
    });
    assert_eq!(found, [""; 0]);
}
