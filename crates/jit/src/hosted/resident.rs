//! What must stay while an image's code can run, and how an address leads to it.

use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError, RwLock, Weak};

use super::memory::Memory;
use super::thread_locals::Variable;
use super::{debugger, unwind};

/// The images that may be asked for, by their first address, with their ends.
static LISTED: RwLock<BTreeMap<usize, (usize, Weak<Resident>)>> = RwLock::new(BTreeMap::new());

/// The memory is the last field, so that it goes only when nothing refers to it.
pub struct Resident {
    _debugger: Option<Vec<debugger::Announcement>>,
    #[cfg_attr(not(target_arch = "arm"), expect(dead_code))]
    pub tables: unwind::Tables,
    _variables: Vec<Arc<Variable>>,
    is_listed: bool,
    pub memory: Memory,
}

impl Resident {
    pub fn new(
        debugger: Option<Vec<debugger::Announcement>>,
        tables: unwind::Tables,
        variables: Vec<Arc<Variable>>,
        memory: Memory,
        uses_exits: bool,
    ) -> Arc<Self> {
        let (range, is_listed) = (memory.range(), uses_exits || !tables.index.is_empty());
        let resident = Arc::new(Self {
            _debugger: debugger,
            tables,
            _variables: variables,
            is_listed,
            memory,
        });
        if resident.is_listed {
            let mut listed = LISTED.write().unwrap_or_else(PoisonError::into_inner);
            listed.insert(range.start, (range.end, Arc::downgrade(&resident)));
        }
        resident
    }

    pub fn around(address: usize) -> Option<Arc<Self>> {
        let listed = LISTED.read().unwrap_or_else(PoisonError::into_inner);
        let (_, (end, resident)) = listed.range(..=address).next_back()?;
        if address < *end { resident.upgrade() } else { None }
    }
}

impl Drop for Resident {
    fn drop(&mut self) {
        if self.is_listed {
            let mut listed = LISTED.write().unwrap_or_else(PoisonError::into_inner);
            listed.remove(&self.memory.range().start);
        }
    }
}
