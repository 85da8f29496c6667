// Makes every product round before it is added. The build includes this ahead of all other code.
//
// Where the processor can fuse the two steps, as on Arm or with -march=native, compilers do so by
// default. The last bit of a gain then differs, and with it the path of a search. CRAN allows no
// compiler flag against that, so it is done here.
#ifndef BOXCLUST_CORE_ARITHMETIC_H
#define BOXCLUST_CORE_ARITHMETIC_H

#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(__GNUC__) && defined(__FP_FAST_FMA)
#pragma GCC optimize("fp-contract=off")
#endif

#endif
