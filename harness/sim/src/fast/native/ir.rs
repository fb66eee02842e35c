//! Builds Cranelift's IR from ordinary expressions. Every value is a 64-bit integer.

use std::cell::{Cell, RefCell};
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Shl, Shr, Sub};

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I16, I32, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, BlockArg, Function, InstBuilder, JumpTableData, MemFlagsData, Signature,
    UserFuncName, Value,
};
use cranelift_codegen::isa::CallConv;

/// Holds a function that is being built, and the block that instructions are added to.
pub(super) struct Ir {
    function: RefCell<Function>,
    block: Cell<Block>,
}

/// Stands for an integer that the function computes. Operators on it add instructions to the current block.
#[derive(Clone, Copy)]
pub(super) struct Int<'i> {
    pub value: Value,
    ir: &'i Ir,
}

/// Converts a constant or an [`Int`] to an operand.
pub(super) trait Operand<'i>: Copy {
    fn int(self, ir: &'i Ir) -> Int<'i>;
}

impl<'i> Operand<'i> for Int<'i> {
    fn int(self, _: &'i Ir) -> Int<'i> {
        self
    }
}

impl<'i> Operand<'i> for i64 {
    fn int(self, ir: &'i Ir) -> Int<'i> {
        ir.compute(|at| at.ins().iconst(I64, self))
    }
}

/// Places an unsigned integer in memory, relative to a pointer.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub offset: usize,
    pub bytes: usize,
}

impl Field {
    pub const BYTE: Self = Self::at(0, 1);

    pub const fn at(offset: usize, bytes: usize) -> Self {
        Self { offset, bytes }
    }

    /// Describes the field of a struct that `select` borrows.
    pub fn of<S, T>(offset: usize, _select: fn(&S) -> &T) -> Self {
        Self::at(offset, size_of::<T>())
    }
}

/// Makes the [`Field`] of a struct's member, as in `field!(ExecContext, upper.signed)`.
macro_rules! field {
    ($owner:ty, $($member:tt)+) => {
        $crate::fast::native::ir::Field::of(std::mem::offset_of!($owner, $($member)+), |owner: &$owner| &owner.$($member)+)
    };
}
pub(super) use field;

/// Returns the signature of a function from so many integers to one.
fn signature(convention: CallConv, parameters: usize) -> Signature {
    Signature {
        params: vec![AbiParam::new(I64); parameters],
        returns: vec![AbiParam::new(I64)],
        call_conv: convention,
    }
}

fn arguments(values: &[Int<'_>]) -> Vec<BlockArg> {
    values.iter().map(|int| int.value.into()).collect()
}

impl Ir {
    /// Begins a function from so many integers to one, in its first block.
    pub fn new(convention: CallConv, parameters: usize) -> Self {
        let mut function = Function::with_name_signature(
            UserFuncName::default(),
            signature(convention, parameters),
        );
        let first = function.dfg.make_block();
        function.layout.append_block(first);
        for _ in 0..parameters {
            function.dfg.append_block_param(first, I64);
        }
        Self {
            function: RefCell::new(function),
            block: Cell::new(first),
        }
    }

    pub fn finish(self) -> Function {
        self.function.into_inner()
    }

    fn emit<T>(&self, build: impl FnOnce(&mut FuncCursor<'_>) -> T) -> T {
        build(&mut FuncCursor::new(&mut self.function.borrow_mut()).at_bottom(self.block.get()))
    }

    fn compute(&self, build: impl FnOnce(&mut FuncCursor<'_>) -> Value) -> Int<'_> {
        Int {
            value: self.emit(build),
            ir: self,
        }
    }

    pub fn constant(&self, value: i64) -> Int<'_> {
        value.int(self)
    }

    /// Returns the address of something that outlives the function.
    pub fn address<T>(&self, pointer: *const T) -> Int<'_> {
        self.constant(pointer.expose_provenance() as i64)
    }

    /// Makes an empty block with so many parameters.
    pub fn block(&self, parameters: usize) -> Block {
        let function = &mut *self.function.borrow_mut();
        let block = function.dfg.make_block();
        function.layout.append_block(block);
        for _ in 0..parameters {
            function.dfg.append_block_param(block, I64);
        }
        block
    }

    /// Makes a block that seldom runs, and is laid out apart.
    pub fn cold_block(&self, parameters: usize) -> Block {
        let block = self.block(parameters);
        self.function.borrow_mut().layout.set_cold(block);
        block
    }

    pub fn current(&self) -> Block {
        self.block.get()
    }

    /// Adds instructions to this block from now on.
    pub fn switch_to(&self, block: Block) {
        self.block.set(block);
    }

    /// Fills another block, and comes back to the current one.
    pub fn fill(&self, block: Block, build: impl FnOnce()) -> Block {
        let current = self.block.replace(block);
        build();
        self.block.set(current);
        block
    }

    /// Returns a parameter of the current block.
    pub fn parameter(&self, index: usize) -> Int<'_> {
        self.compute(|at| at.func.dfg.block_params(self.block.get())[index])
    }

    pub fn jump(&self, to: Block, values: &[Int<'_>]) {
        self.emit(|at| at.ins().jump(to, &arguments(values)));
    }

    /// Goes to the first block if `condition` is not zero, and else to the second.
    pub fn branch(&self, condition: Int<'_>, then: Block, otherwise: Block) {
        self.emit(|at| at.ins().brif(condition.value, then, &[], otherwise, &[]));
    }

    /// Goes on in a new block if `condition` is not zero, and else leaves for another with these arguments.
    pub fn require(&self, condition: Int<'_>, otherwise: Block, values: &[Int<'_>]) {
        let (next, leaving) = (self.block(0), self.cold_block(0));
        self.branch(condition, next, leaving);
        self.fill(leaving, || self.jump(otherwise, values));
        self.switch_to(next);
    }

    /// Goes to the block with this index, or to the last if there is none.
    pub fn jump_by_index(&self, index: Int<'_>, blocks: &[Block]) {
        self.emit(|at| {
            let mut calls: Vec<_> = blocks
                .iter()
                .map(|&block| at.func.dfg.block_call(block, &[]))
                .collect();
            let last = calls.pop().expect("a table has a block");
            let table = at.func.create_jump_table(JumpTableData::new(last, &calls));
            let index = at.ins().ireduce(I32, index.value);
            at.ins().br_table(index, table)
        });
    }

    pub fn call<'i>(
        &'i self,
        convention: CallConv,
        callee: Int<'i>,
        values: &[Int<'i>],
    ) -> Int<'i> {
        self.compute(|at| {
            let signature = at
                .func
                .import_signature(signature(convention, values.len()));
            let values: Vec<Value> = values.iter().map(|int| int.value).collect();
            let call = at.ins().call_indirect(signature, callee.value, &values);
            at.func.dfg.first_result(call)
        })
    }

    /// Ends the function with a jump to another of the same signature.
    pub fn tail_call(&self, callee: Int<'_>, values: &[Int<'_>]) {
        self.emit(|at| {
            let own = at.func.signature.clone();
            let signature = at.func.import_signature(own);
            let values: Vec<Value> = values.iter().map(|int| int.value).collect();
            at.ins()
                .return_call_indirect(signature, callee.value, &values)
        });
    }

    pub fn give_back(&self, result: Int<'_>) {
        self.emit(|at| at.ins().return_(&[result.value]));
    }
}

/// Says that an access is always to memory that exists.
const ACCESS: MemFlagsData = MemFlagsData::new().with_notrap();

impl<'i> Int<'i> {
    /// Reads a field behind this pointer.
    pub fn load(self, Field { offset, bytes }: Field) -> Self {
        let (pointer, offset) = (self.value, offset as i32);
        self.ir.compute(|at| match bytes {
            1 => at.ins().uload8(I64, ACCESS, pointer, offset),
            2 => at.ins().uload16(I64, ACCESS, pointer, offset),
            4 => at.ins().uload32(ACCESS, pointer, offset),
            _ => at.ins().load(I64, ACCESS, pointer, offset),
        })
    }

    /// Reads a word that another thread may write.
    pub fn load_atomically(self) -> Self {
        self.ir.compute(|at| {
            at.ins()
                .atomic_load(I64, MemFlagsData::trusted(), self.value)
        })
    }

    /// Writes the low bytes of a value to a field behind this pointer.
    pub fn store(self, Field { offset, bytes }: Field, value: impl Operand<'i>) {
        let (pointer, offset, value) = (self.value, offset as i32, value.int(self.ir).value);
        self.ir.emit(|at| {
            let narrow = match bytes {
                1 => at.ins().ireduce(I8, value),
                2 => at.ins().ireduce(I16, value),
                4 => at.ins().ireduce(I32, value),
                _ => value,
            };
            at.ins().store(ACCESS, narrow, pointer, offset)
        });
    }

    /// Writes neighbouring fields with one store, on a little-endian host. Each value must fit its field.
    pub fn store_all(self, fields: &[(Field, Self)]) {
        let (mut all, mut word) = (Field::at(fields[0].0.offset, 0), self.ir.constant(0));
        for &(field, value) in fields {
            assert_eq!(field.offset, all.offset + all.bytes);
            word = word | value << (8 * all.bytes as i64);
            all.bytes += field.bytes;
        }
        self.store(all, word);
    }

    /// Returns 1 if a comparison holds, and else 0.
    fn compare(self, comparison: IntCC, other: impl Operand<'i>) -> Self {
        let other = other.int(self.ir).value;
        self.ir.compute(|at| {
            let holds = at.ins().icmp(comparison, self.value, other);
            at.ins().uextend(I64, holds)
        })
    }

    pub fn equals(self, other: impl Operand<'i>) -> Self {
        self.compare(IntCC::Equal, other)
    }

    pub fn differs_from(self, other: impl Operand<'i>) -> Self {
        self.compare(IntCC::NotEqual, other)
    }

    /// Compares as signed numbers.
    pub fn is_at_least(self, other: impl Operand<'i>) -> Self {
        self.compare(IntCC::SignedGreaterThanOrEqual, other)
    }

    /// Compares as unsigned numbers, so that a negative one is never below.
    pub fn is_below(self, other: impl Operand<'i>) -> Self {
        self.compare(IntCC::UnsignedLessThan, other)
    }

    /// Returns the first value if this is not zero, and else the second.
    pub fn select(self, then: impl Operand<'i>, otherwise: impl Operand<'i>) -> Self {
        let (then, otherwise) = (then.int(self.ir).value, otherwise.int(self.ir).value);
        self.ir
            .compute(|at| at.ins().select(self.value, then, otherwise))
    }

    /// Returns the low byte.
    pub fn byte(self) -> Self {
        self.ir.compute(|at| {
            let narrow = at.ins().ireduce(I8, self.value);
            at.ins().uextend(I64, narrow)
        })
    }

    /// Returns the low byte as a signed number.
    pub fn signed(self) -> Self {
        self.ir.compute(|at| {
            let narrow = at.ins().ireduce(I8, self.value);
            at.ins().sextend(I64, narrow)
        })
    }

    /// Shifts right, and keeps the sign.
    pub fn shift_signed(self, bits: i64) -> Self {
        self.ir.compute(|at| at.ins().sshr_imm_u(self.value, bits))
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $instruction:ident,)+) => {$(
        impl<'i, T: Operand<'i>> $operator<T> for Int<'i> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                let other = other.int(self.ir).value;
                self.ir.compute(|at| at.ins().$instruction(self.value, other))
            }
        }
    )+};
}

operators! {
    Add add iadd,
    Sub sub isub,
    Mul mul imul,
    BitAnd bitand band,
    BitOr bitor bor,
    BitXor bitxor bxor,
    Shl shl ishl,
    Shr shr ushr,
}
