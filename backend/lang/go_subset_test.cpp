// Holds the Go subset against Go itself: the same functions run in both, on boundary inputs, panics included.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>

#include "backend/lang/program.h"
#include "backend/lang/rule.h"

namespace assay {
namespace {

// Each function named test... takes two int64 and gives one.
constexpr std::string_view written = R"go(
const (
	first = 1 << (10 * iota)
	second
	_
	fourth, half = iota, 0.5
)
const huge = 1 << 200
type level uint8
const (
	low level = iota + 250
	high
)
func (l level) plus(n int64) level { return l + level(n) }
type point struct {
	x, y int32
	tag  struct{ on bool }
}
func (p point) swapped() point { p.x, p.y = p.y, p.x; return p }
func (p *point) grow(n int32) { p.x += n }
func (p point) above(floor int32) *point {
	if p.x < floor {
		return nil
	}
	p.y -= floor
	return &p
}
func twice[T int8 | uint16 | int64](x T) T { return x + x }
func sum(base int64, rest ...int64) (total int64) {
	for i, x := range rest {
		total += x << i
	}
	return total + base
}
func split(x int64) (hi, lo int32, ok bool) {
	if lo = int32(x); x < 0 {
		return -1, lo, false
	}
	hi, ok = int32(x>>32), true
	return
}
func flag(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
func factorial(n int64) int64 {
	if n == 0 {
		return 1
	}
	return n * factorial(n-1)
}
func canonical(x float64) int64 {
	if math.IsNaN(x) {
		return -7
	}
	return int64(math.Float64bits(x))
}

func testConstants(a, b int64) int64 {
	return a*(huge>>198) + second + fourth/2 + int64(half*6) + b&^0b1_01 + 0o17 + 017 + 'a' + 7/2*2 + 7/2.0*2 + -7%4 + -7>>1
}
func testTypedConstants(a, b int64) int64 {
	const n uint8 = 70
	variable, nothing := n, float64(0)
	return a*(1<<n/3>>(n-20)) + b*(1<<variable>>60) + flag(math.Signbit(-float64(0))) + 2*flag(math.Signbit(-nothing))
}
func testUntypedShifts(a, b int64) int64 {
	n := uint8(b)
	var small int8 = 1 << n
	return int64(small) + int64(uint16(1<<n-1)) + a&(1<<n) + flag(1<<n == int32(a)) + flag(1<<n > 1<<40) + a>>(1<<(n&3))
}
func testNilPointers(a, b int64) int64 {
	p := point{x: int32(a), y: 3}
	if q := p.above(int32(b)); q != nil && a&1 == 0 {
		q.grow(2)
		return int64(q.x) + int64(q.y) + int64(p.y)
	}
	return flag(nil == p.above(5)) + int64((*p.above(0)).y)
}
func testSignedCount(a, b int64) int64 { return int64(int8(a)>>b) + int64(uint32(a)<<int8(b)) }
func testShortCircuit(a, b int64) int64 { return flag(b != 0 && a/b > 1 || a == 0 || 5%a == b) }
func testLatePanic(a, b int64) int64 {
	if a > 100 {
		return 1
	}
	if b == 1 {
		panic("one")
	}
	return 1000 / (a - 2)
}
func testSwitch(a, b int64) (r int64) {
	switch c := a & 7; c {
	default:
		r = 9
		fallthrough
	case 0, 1:
		if b < 0 {
			break
		}
		r += 10
	case 2, 7 / (b & 1):
		return 77
	case 3:
	}
	switch {
	case a < b:
		r *= 3
	case a == b:
		r--
	}
	return
}
func testLoop(a, b int64) int64 {
	n := int64(0)
	for i := 0; i < 12; i++ {
		if a>>i&1 == 0 {
			continue
		}
		for j := 0; j < 3 && int64(j) < b; j++ {
			if n == 7 {
				break
			}
			if n += int64(j); n > 20 {
				return -n
			}
		}
		switch {
		case b>>i&3 == 1:
			continue
		case b>>i&3 == 2:
			break
		default:
			n++
		}
		if n == 13 {
			break
		}
		n += 2
	}
	return n
}
func testScopes(a, b int64) int64 {
	x := a
	if x := b; x > 0 {
		x++
		a = x
	} else if y := x * 2; y < -5 {
		a, b = b, y
	}
	a, z := a+1, int64(3)
	{
		a := z
		z = a * a
	}
	return x + a*3 + b*5 + z
}
func testStructs(a, b int64) int64 {
	p := point{y: int32(b)}
	p.x, p.tag.on = int32(a), a > b
	q := p.swapped()
	return int64(q.x)<<3 ^ int64(p.x) + flag(p == q) + flag(q.tag == struct{ on bool }{true})*2
}
func testPointers(a, b int64) int64 {
	p := new(point)
	alias := p
	if a > 0 {
		alias.grow(int32(a))
	}
	if b > 0 {
		return int64(p.swapped().y)
	}
	p.x++
	return int64(alias.x)
}
func testArrays(a, b int64) int64 {
	table := [4]int64{5, 2: 9}
	table[b&3] = a
	return table[int8(a)] + int64(len(table)) + []int64{1, 2}[b&1]
}
func testCalls(a, b int64) int64 {
	hi, lo, ok := split(a)
	scale := func(x int32) int64 { return int64(x) * b }
	return sum(scale(hi), int64(twice(int8(lo))), flag(ok), twice[int64](3)) + sum(1) + int64(high.plus(b)) + factorial(5)
}
func testStrings(a, b int64) int64 {
	s := ""
	if a < b {
		s = "l\x65ss"
	}
	return flag(s == `less`) + 2*flag(s != "")
}
func testFloats(a, b int64) int64 {
	x, y := float64(a)/3, float32(uint64(b))
	return canonical(float64(y*0.1)-x) ^ canonical(math.Sqrt(x)) ^ flag(-x <= float64(y)) ^ int64(float32(int16(a))*1.5)
}
func testFloatConstants(a, b int64) int64 {
	return canonical(1e23) ^ canonical(math.MaxFloat64)>>1 ^ canonical(float64(float32(16777217.000000001)))>>2 ^
		canonical(0x1.8p-1074) ^ canonical(-1.0/3)<<1 ^ canonical(math.MaxFloat32+math.SmallestNonzeroFloat32)
}
func testMath(a, b int64) int64 {
	x, y := math.Float64frombits(uint64(a)), float64(b)/2
	return canonical(math.Round(y)) + canonical(math.RoundToEven(y))*3 + canonical(math.Floor(y)-math.Ceil(x)) +
		canonical(math.Min(x, y))*5 + canonical(math.Max(-x, y))*7 + canonical(math.Copysign(math.Trunc(y), x)) +
		canonical(math.FMA(y, y, math.Abs(x))) + flag(math.IsInf(1/y, 1)) + flag(math.Signbit(x))
}
func testBits(a, b int64) int64 {
	x, y := uint64(a), uint64(b)
	s, carry := bits.Add64(x, y, x&1)
	d, borrow := bits.Sub32(uint32(x), uint32(y), uint32(y&1))
	hi, lo := bits.Mul64(x, y)
	n := bits.Len16(uint16(x)) + bits.LeadingZeros8(uint8(y))*3 + bits.TrailingZeros(uint(x))*5 + bits.OnesCount32(uint32(y))
	return int64(s^carry<<9^uint64(d+borrow)+hi*3+lo+bits.ReverseBytes64(x)) + int64(n) +
		int64(bits.RotateLeft32(bits.Reverse32(uint32(x)), int(b)))
}
func testLongDivision(a, b int64) int64 {
	q, r := bits.Div64(uint64(a), 12345, uint64(b))
	return int64(q*3 + r)
}
func testBig(a, b int64) int64 {
	x, y := big.NewInt(a), big.NewInt(b)
	m := new(big.Int).Mul(x, y)
	m.Lsh(m, 5).Add(m, x).Sub(m, big.NewInt(11))
	m.SetBit(m, 70, uint(a&1))
	low := func(z *big.Int) int64 { return int64(new(big.Int).And(z, new(big.Int).SetUint64(math.MaxUint64)).Uint64()) }
	return low(new(big.Int).Div(m, y)) + 3*low(new(big.Int).Mod(m, y)) + 5*low(new(big.Int).Quo(m, y)) +
		low(new(big.Int).Rsh(m, 67)) + int64(m.BitLen()*7+m.Cmp(x)+m.Sign()*11) + int64(m.Bit(200)) + flag(m.IsInt64())
}
)go";

// Random well-typed expressions over every integer type.
class ExpressionMaker {
 public:
  std::string function(int number) {
    return fmt::format("func testRandom{}(a, b int64) int64 {{ return int64({}) }}\n", number, make(type(), 4));
  }

 private:
  std::string pick(std::initializer_list<const char*> choices) { return choices.begin()[random_() % choices.size()]; }
  std::string type() { return pick({"int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "int"}); }

  std::string make(const std::string& t, int depth) {
    if (depth == 0) return t + pick({"(a)", "(b)"});
    const std::string x = make(t, depth - 1);
    const std::string other = make(type(), depth - 1);
    switch (random_() % 7) {
      case 0: return t + "(" + other + ")";
      case 1: return pick({"-(", "^("}) + x + ")";
      case 2: return "(" + x + pick({" << ", " >> "}) + "(" + other + pick({" & 127", " & 7", " >> 1"}) + "))";
      case 3: return "(" + x + pick({" / ", " % "}) + "(" + make(t, depth - 1) + pick({" | 1", " + 1"}) + "))";
      case 4:
        return t + "(flag(" + x + pick({" < ", " <= ", " > ", " >= ", " == ", " != "}) + make(t, depth - 1) + "))";
      case 5: return "(" + x + pick({" + ", " & ", " * "}) + "(3<<uint8(" + other + ") - 100))";
      default: return x + pick({" + ", " - ", " * ", " & ", " | ", " ^ ", " &^ "}) + make(t, depth - 1);
    }
  }

  std::mt19937 random_{1};
};

constexpr int64_t inputs[] = {0,  1,   -1,   2,   3,     5,         7,         -9,        31,        32,
                              64, 127, -128, 255, 0xabd, INT32_MAX, INT32_MIN, 1LL << 52, INT64_MAX, INT64_MIN};

// One line for each function and pair of inputs: the result, or "panic".
std::vector<std::string> run_in_go(const std::string& source, const std::vector<std::string>& names) {
  std::string folder = std::filesystem::temp_directory_path() / "assay-subset-XXXXXX";
  EXPECT_NE(mkdtemp(folder.data()), nullptr);
  {
    std::ofstream out(folder + "/main.go");
    out << "package main\nimport (\"bufio\"; \"fmt\"; \"math\"; \"math/big\"; \"math/bits\"; \"os\")\n" << source;
    out << "var inputs = []int64{";
    for (const int64_t input : inputs) out << input << ",";
    out << "}\nvar functions = []func(a, b int64) int64{";
    for (const std::string& name : names) out << name << ",";
    out << R"go(}
      func main() {
        out := bufio.NewWriter(os.Stdout)
        for _, f := range functions { for _, a := range inputs { for _, b := range inputs { func() {
          defer func() { if recover() != nil { fmt.Fprintln(out, "panic") } }()
          fmt.Fprintln(out, f(a, b))
        }() } } }
        out.Flush()
      })go";
  }
  const std::string command = fmt::format("cd '{}' && /usr/lib/go-1.19/bin/go run main.go > results", folder);
  EXPECT_EQ(std::system(command.c_str()), 0) << "this test needs the package golang-1.19-go";
  std::vector<std::string> lines;
  std::ifstream in(folder + "/results");
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  std::filesystem::remove_all(folder);
  return lines;
}

TEST(GoSubset, AgreesWithGo) {
  std::string source(written);
  ExpressionMaker maker;
  for (int i = 0; i < 150; ++i) source += maker.function(i);
  std::vector<std::string> names;
  for (size_t at = 0; (at = source.find("func test", at)) != std::string::npos; at += 5) {
    names.push_back(source.substr(at + 5, source.find('(', at) - at - 5));
  }
  const std::vector<std::string> expected = run_in_go(source, names);
  ASSERT_EQ(expected.size(), names.size() * std::size(inputs) * std::size(inputs));

  const SourceFile declarations{"functions.ops", source};
  const OpTable ops(&generic_ops(), std::span(&declarations, 1));
  const RuleReader reader(ops);
  Environment environment({});
  auto line = expected.begin();
  for (const std::string& name : names) {
    const std::string text = fmt::format("(Sub64 (Const64 [a]) (Const64 [b])) => (Const64 [{}(a, b)])", name);
    const std::vector<Rule> rules = reader.read({"test.rules", text});
    const Rule& rule = rules.at(0);
    ASSERT_EQ(rule.unsupported, "");
    const Program program(rule.graph, std::array{rule.result.back().aux_int, rule.crashes});
    for (const int64_t a : inputs) {
      for (const int64_t b : inputs) {
        std::array<uint64_t, match_input(3, MatchField::Value)> given{};
        given[match_input(1, MatchField::AuxInt)] = a;
        given[match_input(2, MatchField::AuxInt)] = b;
        std::array<uint64_t, 2> got{};
        program.run(given.data(), got.data(), environment);
        ASSERT_EQ(got[1] != 0 ? "panic" : std::to_string(static_cast<int64_t>(got[0])), *line++)
            << name << "(" << a << ", " << b << ")";
      }
    }
  }
}

}  // namespace
}  // namespace assay
