//! Translation, legalization and instruction selection.
