/* C++ functions whose names take work: overloads, templates, and those local to this file. */
#include <cstdlib>
#include <string>

#include "burn.h"

#define INLINE inline __attribute__ ((always_inline))

static volatile long sink;

namespace geometry
{
struct Shape {
  FRAME void area (int ms) const;
  FRAME void area (double scale) const;
  FRAME std::string label () const;
};

static INLINE void
spin (const Shape &shape, unsigned long ms)
{
  BURN ((double) ms);
}

static INLINE void
spin (const char *text, void (*callback) (int))
{
  sink = (unsigned char) text[0];
}

void
Shape::area (int ms) const
{
  spin (*this, ms);
}

void
Shape::area (double scale) const
{
  spin (sink != 0 ? "a" : "bc", nullptr);
}

std::string
Shape::label () const
{
  return "shape";
}

template <typename T>
FRAME T
twice (T value)
{
  return value + value;
}
} // namespace geometry

namespace
{
struct Counter {
  INLINE void
  add (long amount) const
  {
    sink = sink + amount;
  }
};
} // namespace

static INLINE void
both_ways (short n)
{
  sink = sink * n;
}

int
main (int argc, char **argv)
{
  void (*volatile out_of_line) (short) = both_ways;
  auto first = [](int n) __attribute__ ((always_inline))
  {
    sink = sink - n;
  };
  auto second = [](int n) __attribute__ ((always_inline))
  {
    sink = sink ^ n;
  };
  geometry::Shape shape;

  shape.area (argc > 1 ? (int) std::strtol (argv[1], nullptr, 10) : 0);
  shape.area (1.5);
  sink = (long) shape.label ().size () + geometry::twice<long> (argc);
  Counter ().add (argc);
  both_ways ((short) argc);
  out_of_line (3);
  first (argc);
  second (argc);
  return 0;
}
