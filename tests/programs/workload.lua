-- Exercises the interpreter, the compiler, the collector and the libraries.
-- Nothing printed depends on addresses, paths or the order of a hash table.

math.randomseed(7, 11)

local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end
print("calls", fib(27), select("#", table.unpack({}, 1, 200)))

local composite, primes = {}, 0
for i = 2, 300000 do
  if not composite[i] then
    primes = primes + 1
    for j = i * i, 300000, i do composite[j] = true end
  end
end
print("sieve", primes)

local bits = 1
for i = 1, 300000 do bits = (bits << 7 | bits >> 57) ~ (bits * 31 + i // 3 - i % -7) end
print("integers", bits, math.mininteger // -1, math.ult(1, -1), -7 // 2, 2^53 == 2^53 + 1)

local inside = 0
for y = -1, 1, 1 / 40 do
  for x = -2, 0.5, 1 / 40 do
    local re, im, steps = 0.0, 0.0, 0
    while steps < 60 and re * re + im * im < 4 do
      re, im, steps = re * re - im * im + x, 2 * re * im + y, steps + 1
    end
    inside = inside + steps
  end
end
print("floats", inside, 5.5 % -2, 1 / 0, 0 / 0 ~= 0 / 0, math.tointeger(2^62), tonumber("0x1.8p3"))
print(("%.12g %a %e"):format(math.sin(1) + math.log(10, 3), math.sqrt(2), math.exp(20)))

local numbers = {}
for i = 1, 40000 do numbers[i] = math.random(1000000) end
table.sort(numbers, function(a, b) return a > b end)
print("sort", table.concat(numbers, ",", 20000, 20005))

local words, counts = {}, {}
for i = 1, 30000 do words[i] = string.char(97 + i % 26):rep(i % 4 + 1) .. math.random(50) end
local text = table.concat(words, " ")
for letters, digits in text:gmatch("(%a+)(%d+)") do
  counts[letters] = (counts[letters] or 0) + tonumber(digits)
end
local changed, replacements = text:gsub("%f[%w](%a)(%w*)", function(a, b) return b .. a:upper() end)
print("strings", counts.bb, replacements, changed:reverse():sub(1, 40), ("a(b(c))d"):match("%b()"))
print("pack", string.unpack("<i3>I7dz", string.pack("<i3>I7dz", -5, 1 << 50, 0.1, "end")))
print("utf8", utf8.len(utf8.char(72, 228, 8364, 128512)), ("%q"):format("a\0\n\""))

local function tree(depth) return depth == 0 and {} or { tree(depth - 1), tree(depth - 1) } end
local function size(node) return node[1] and 1 + size(node[1]) + size(node[2]) or 1 end
for _, mode in ipairs { "generational", "incremental" } do
  collectgarbage(mode)
  local nodes, finalised, weak = 0, 0, setmetatable({}, { __mode = "v" })
  for i = 1, 30 do
    weak[i] = setmetatable(tree(10), { __gc = function() finalised = finalised + 1 end })
    nodes = nodes + size(tree(10))
  end
  collectgarbage()
  print(mode, nodes, finalised, next(weak))
end

local Pair = {}
Pair.__index = Pair
function Pair.__add(a, b) return setmetatable({ a[1] + b[2], a[2] ~ b[1] }, Pair) end
function Pair.__tostring(a) return a[1] .. ":" .. a[2] end
local pair = setmetatable({ 1, 2 }, Pair)
for _ = 1, 50000 do pair = pair + pair end
print("metatables", pair)

local squares, sum = coroutine.wrap(function()
  for i = 1, math.huge do coroutine.yield(i * i) end
end), 0
for _ = 1, 50000 do sum = sum + squares() end
local closed = 0
for i = 1, 20000 do
  local _, thrown = pcall(function()
    local _ <close> = setmetatable({}, { __close = function() closed = closed + 1 end })
    error({ code = i })
  end)
  sum = sum - thrown.code
end
print("unwinding", sum, closed, load("return 1 +", "=chunk"))

local total = 0
for i = 1, 3000 do
  local source = ("local s = 0 for i = 1, %d do if i & 1 == 0 then goto skip end "
    .. "s = s + i * %d.5 ::skip:: end return s"):format(i % 20, i)
  total = total + load(string.dump(load(source), i % 2 == 0), "dumped", "b")()
end
print("compiler", total)
