//! Shares a value among saved states until it changes.

use std::ops::Deref;
use std::sync::Arc;

use dyn_clone::DynClone;

/// Holds a value that clones share until one of them changes it.
///
/// Unlike `Arc::make_mut`, changing it again takes no atomic operation, which every edge would pay.
pub struct CopyOnWrite<T: ?Sized>(Storage<T>);

enum Storage<T: ?Sized> {
    Shared(Arc<T>),
    Owned(Box<T>),
}

impl<T: ?Sized + DynClone> CopyOnWrite<T> {
    /// Takes a value that clones will share.
    pub fn new(value: Box<T>) -> Self {
        Self(Storage::Shared(value.into()))
    }

    /// Returns the value to change, which is first copied if it may be shared.
    #[inline]
    pub fn to_mut(&mut self) -> &mut T {
        if let Storage::Shared(_) = self.0 {
            self.take_copy();
        }
        match &mut self.0 {
            Storage::Owned(owned) => owned,
            Storage::Shared(_) => unreachable!("it has just been copied"),
        }
    }

    #[cold]
    fn take_copy(&mut self) {
        self.0 = Storage::Owned(dyn_clone::clone_box(&**self));
    }
}

impl<T: ?Sized> Deref for CopyOnWrite<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        match &self.0 {
            Storage::Shared(shared) => shared,
            Storage::Owned(owned) => owned,
        }
    }
}

impl<T: ?Sized + DynClone> Clone for CopyOnWrite<T> {
    fn clone(&self) -> Self {
        match &self.0 {
            Storage::Shared(shared) => Self(Storage::Shared(Arc::clone(shared))),
            Storage::Owned(owned) => Self::new(dyn_clone::clone_box(&**owned)),
        }
    }
}
