//! Contexts, queues, events, memory, programs and the executor.
