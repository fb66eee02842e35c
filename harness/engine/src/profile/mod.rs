//! Measures where cycles and stack go: budgets, the profiler and coverage.

mod budget;
mod code_map;
mod coverage;
mod profiler;

mod summary;
mod tally;

pub use self::budget::{Budget, BudgetMonitor, BudgetState, BudgetUsage, Unit, show_millionths};
pub use self::coverage::{Coverage, FileCoverage};
pub use self::profiler::{CallStack, Profiler};
pub use self::summary::{FunctionRow, Profile};
pub use avrig_sim::RunCounts;
