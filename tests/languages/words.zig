//! Errors, odd integers, packed structures, vectors and the standard library's containers.

const std = @import("std");

extern "c" fn puts(text: [*:0]const u8) c_int;

const Header = packed struct(u24) { kind: u3, urgent: bool, length: u20 };

fn count(allocator: std.mem.Allocator, text: []const u8) !u32 {
    var seen = std.StringHashMap(u32).init(allocator);
    defer seen.deinit();
    var words = std.mem.tokenizeScalar(u8, text, ' ');
    while (words.next()) |word| {
        const entry = try seen.getOrPutValue(word, 0);
        entry.value_ptr.* += 1;
    }
    return seen.count() * 10 + (seen.get("be") orelse return error.Missing);
}

fn check(one: u8) !void {
    const allocator = std.heap.c_allocator;
    if (try count(allocator, "to be or not to be") != 42) return error.Count;
    if (count(allocator, "nothing here")) |_| return error.Found else |_| {}

    const header: Header = @bitCast(@as(u24, 0xabcde9) * one);
    if (header.kind != 1 or !header.urgent or header.length != 0xabcde) return error.Header;

    var big: u200 = one;
    for (2..41) |factor| big *= factor;
    var buffer: [100]u8 = undefined;
    const text = try std.fmt.bufPrint(&buffer, "{x} {d:.3}", .{ big % 0x1_0000_0001, 22.0 / @as(f64, @floatFromInt(7 * one)) });
    if (!std.mem.eql(u8, text, "132daec2 3.143")) return error.Text;

    const lanes: @Vector(5, u7) = @splat(@intCast(100 * one));
    if (@reduce(.Max, lanes +| std.simd.iota(u7, 5) *% @as(@Vector(5, u7), @splat(8))) != 127) return error.Lanes;

    var digest: [32]u8 = undefined;
    std.crypto.hash.sha2.Sha256.hash("abc"[0 .. 2 + one], &digest, .{});
    if (std.mem.readInt(u32, digest[0..4], .big) != 0xba7816bf) return error.Digest;
}

export fn main(arguments: c_int) c_int {
    check(@intCast(arguments)) catch |failure| return puts(@errorName(failure));
    _ = puts("right");
    return 0;
}
