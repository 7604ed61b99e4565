//! What the timeline calls each type of command.

use opencl_sys::*;

pub fn of(command_type: cl_command_type) -> &'static str {
    match command_type {
        CL_COMMAND_NDRANGE_KERNEL | CL_COMMAND_TASK => "kernel",
        CL_COMMAND_NATIVE_KERNEL => "native kernel",
        CL_COMMAND_READ_BUFFER => "read buffer",
        CL_COMMAND_WRITE_BUFFER => "write buffer",
        CL_COMMAND_COPY_BUFFER => "copy buffer",
        CL_COMMAND_FILL_BUFFER => "fill buffer",
        CL_COMMAND_MAP_BUFFER => "map buffer",
        CL_COMMAND_READ_BUFFER_RECT => "read buffer rectangle",
        CL_COMMAND_WRITE_BUFFER_RECT => "write buffer rectangle",
        CL_COMMAND_COPY_BUFFER_RECT => "copy buffer rectangle",
        CL_COMMAND_READ_IMAGE => "read image",
        CL_COMMAND_WRITE_IMAGE => "write image",
        CL_COMMAND_COPY_IMAGE => "copy image",
        CL_COMMAND_FILL_IMAGE => "fill image",
        CL_COMMAND_MAP_IMAGE => "map image",
        CL_COMMAND_COPY_IMAGE_TO_BUFFER => "copy image to buffer",
        CL_COMMAND_COPY_BUFFER_TO_IMAGE => "copy buffer to image",
        CL_COMMAND_UNMAP_MEM_OBJECT => "unmap",
        CL_COMMAND_MIGRATE_MEM_OBJECTS => "migrate",
        CL_COMMAND_MARKER => "marker",
        CL_COMMAND_BARRIER => "barrier",
        CL_COMMAND_SVM_MEMCPY | CL_COMMAND_MEMCPY_INTEL => "copy shared memory",
        CL_COMMAND_SVM_MEMFILL | CL_COMMAND_MEMFILL_INTEL => "fill shared memory",
        CL_COMMAND_SVM_MAP => "map shared memory",
        CL_COMMAND_SVM_UNMAP => "unmap shared memory",
        CL_COMMAND_SVM_MIGRATE_MEM | CL_COMMAND_MIGRATEMEM_INTEL => "migrate shared memory",
        CL_COMMAND_MEMADVISE_INTEL => "advise on shared memory",
        CL_COMMAND_SVM_FREE => "free shared memory",
        _ => "command",
    }
}
