//! A module's code and data as an object or assembly text.
