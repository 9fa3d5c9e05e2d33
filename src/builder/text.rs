//! Writes what a builder has collected as the text of a module.

use std::fmt::Write as _;

use super::{Builder, FunctionData, Linkage, Module, Value};
use crate::{Error, ErrorKind};

impl Builder {
    /// The module, or the first misuse of the builder.
    pub fn finish(self) -> Result<Module, Error> {
        let unended = self.blocks.iter().any(|block| !block.is_ended);
        if let Some(misuse) = self.misuse.or(unended.then_some("a block has no terminator")) {
            return Err(Error::new(ErrorKind::Input, misuse));
        }
        let lines: usize = self.blocks.iter().map(|block| block.lines.len() + 8).sum();
        let mut text = String::with_capacity(self.variables.len() + lines + 128);
        text += &self.variables;
        self.functions.iter().for_each(|function| self.write_function(function, &mut text));
        Ok(Module(text))
    }

    fn write_function(&self, function: &FunctionData, text: &mut String) {
        let FunctionData { address, linkage, result, ref blocks, .. } = *function;
        *text += if blocks.is_empty() { "declare " } else { "define " };
        *text += if blocks.is_empty() { "" } else { linkage.keyword() };
        let (name, ty) = (self.spelling(address).1, self.name_of(result));
        let is_c = !self.is_intrinsic(address);
        text.extend([result.extension(is_c), ty, " ", name, "("]);
        self.write_arguments(&function.parameters, is_c, text);
        if function.is_variadic {
            *text += if function.parameters.is_empty() { "..." } else { ", ..." };
        }
        *text += if blocks.is_empty() { ")\n" } else { ") uwtable {\n" };
        for &block in blocks {
            let _ = writeln!(text, "b{block}:");
            for phi in &self.blocks[block].phis {
                let ((ty, name), incoming) = (self.spelling(*phi), &self.incoming[phi]);
                text.extend(["  ", name, " = phi ", self.name_of(ty), " ", incoming, "\n"]);
            }
            *text += if block == blocks[0] { &function.allocas } else { "" };
            *text += &self.blocks[block].lines;
        }
        *text += if blocks.is_empty() { "" } else { "}\n" };
    }

    pub(super) fn write_arguments(&self, values: &[Value], is_c: bool, text: &mut String) {
        for (position, &value) in values.iter().enumerate() {
            let ((ty, name), comma) = (self.spelling(value), if position > 0 { ", " } else { "" });
            text.extend([comma, self.name_of(ty), " ", ty.extension(is_c), name]);
        }
    }
}

pub(super) fn quote(bytes: &[u8], text: &mut String) {
    text.push('"');
    for &byte in bytes {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => text.push(byte.into()),
            _ => _ = write!(text, "\\{byte:02X}"),
        }
    }
    text.push('"');
}

impl Linkage {
    pub(super) fn keyword(self) -> &'static str {
        match self {
            Self::External => "",
            Self::Internal => "internal ",
            Self::Weak => "weak ",
        }
    }
}
