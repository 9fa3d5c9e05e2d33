// Classes, exceptions, closures, associative arrays and `real`, on D's own runtime.
import core.stdc.stdio : puts;
import std.algorithm, std.array, std.conv, std.range;

class Refusal : Exception {
    int code;
    this(int code) { super("refused " ~ code.to!string); this.code = code; }
}

int cleanups;

int halve(int number) {
    scope (exit) cleanups++;
    scope (failure) cleanups += 100;
    if (number % 2) throw new Refusal(number);
    return number / 2;
}

int main(string[] arguments) {
    const one = cast(int) arguments.length;
    int[string] tally;
    foreach (number; iota(one, 10).map!(n => n * n * one)) {
        try tally["halved"] += halve(number);
        catch (Refusal refusal) tally[refusal.msg[0 .. 7]] += refusal.code;
        finally tally["tried"]++;
    }
    if (tally != ["halved": 60, "refused": 165, "tried": 9] || cleanups != 509) return 1;
    if ("the quick brown fox".split.sort.join(",") != "brown,fox,quick,the") return 2;
    if (iota(one, 21).fold!((real product, n) => product * n)(1.0L) != 2432902008176640000.0L) return 3;
    try "12x".to!int;
    catch (ConvException) return puts("right") < 0;
    return 4;
}
