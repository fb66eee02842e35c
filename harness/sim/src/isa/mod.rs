//! Describes the AVR instruction set, following the AVR Instruction Set Manual.

mod access;
pub(crate) mod decode;
pub(crate) mod mutation;
mod opcode;
mod stores;

pub use self::access::Access;
pub(crate) use self::access::{Pointers, data_access, data_address};
pub(crate) use self::opcode::{
    CLI, Class, SPIN, classify, ends_stack_allocation, is_call, jump_target, length,
    other_stack_half_follows,
};

pub(crate) use self::stores::rest_of_write;
