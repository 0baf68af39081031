//go:build !purego

#include "textflag.h"

// Each step moves 32 values of k bytes through k registers: the first 16 values in the lower halves,
// the others in the upper halves.
//
// Number the 16k bytes in one half of all registers. Interleaving the first k/2 registers with the
// others, a ZIP, rotates that number left by one bit. From (value, plane) to (plane, value) takes
// 4 ZIPs, and the way back takes log2(k).

#define PLANES  DI
#define VALUES  SI
#define STRIDE  DX
#define STRIDE3 BX
#define PLANE4  R8
#define STEPS   CX

#define PLANE_0 (PLANES)
#define PLANE_1 (PLANES)(STRIDE*1)
#define PLANE_2 (PLANES)(STRIDE*2)
#define PLANE_3 (PLANES)(STRIDE3*1)
#define PLANE_4 (PLANE4)
#define PLANE_5 (PLANE4)(STRIDE*1)
#define PLANE_6 (PLANE4)(STRIDE*2)
#define PLANE_7 (PLANE4)(STRIDE3*1)

// Every function takes (planes, values *byte, n int), where n, the number of values, is at least 32.
#define START \
	MOVQ planes+0(FP), PLANES;        \
	MOVQ values+8(FP), VALUES;        \
	MOVQ n+16(FP), STRIDE;            \
	LEAQ (STRIDE)(STRIDE*2), STRIDE3; \
	MOVQ STRIDE, STEPS;               \
	SHRQ $5, STEPS

#define REPEAT(k, step) \
	ADDQ $32, PLANES;     \
	ADDQ $(32*k), VALUES; \
	DECQ STEPS;           \
	JNE  step;            \
	VZEROUPPER

// LOAD and STORE move register i of k from and to the values. x is the lower half of y.
#define LOAD(i, k, x, y) \
	VMOVDQU     (16*i)(VALUES), x; \
	VINSERTI128 $1, (16*(i+k))(VALUES), y, y

#define STORE(i, k, x, y) \
	VMOVDQU      x, (16*i)(VALUES); \
	VEXTRACTI128 $1, y, (16*(i+k))(VALUES)

#define ZIP(a, b, low, high) \
	VPUNPCKLBW b, a, low; \
	VPUNPCKHBW b, a, high

// UP zips the registers from Y0 on into those from Y8 on, and DOWN goes the other way.
#define UP2   ZIP(Y0, Y1, Y8, Y9)
#define DOWN2 ZIP(Y8, Y9, Y0, Y1)
#define UP4   ZIP(Y0, Y2, Y8, Y9); ZIP(Y1, Y3, Y10, Y11)
#define DOWN4 ZIP(Y8, Y10, Y0, Y1); ZIP(Y9, Y11, Y2, Y3)
#define UP8   ZIP(Y0, Y4, Y8, Y9); ZIP(Y1, Y5, Y10, Y11); ZIP(Y2, Y6, Y12, Y13); ZIP(Y3, Y7, Y14, Y15)
#define DOWN8 ZIP(Y8, Y12, Y0, Y1); ZIP(Y9, Y13, Y2, Y3); ZIP(Y10, Y14, Y4, Y5); ZIP(Y11, Y15, Y6, Y7)

TEXT ·shuffle2AVX2(SB), NOSPLIT, $0-24
	START

step:
	LOAD(0, 2, X0, Y0)
	LOAD(1, 2, X1, Y1)
	UP2; DOWN2; UP2; DOWN2
	VMOVDQU Y0, PLANE_0
	VMOVDQU Y1, PLANE_1
	REPEAT(2, step)
	RET

TEXT ·unshuffle2AVX2(SB), NOSPLIT, $0-24
	START

step:
	VMOVDQU PLANE_0, Y0
	VMOVDQU PLANE_1, Y1
	UP2
	STORE(0, 2, X8, Y8)
	STORE(1, 2, X9, Y9)
	REPEAT(2, step)
	RET

TEXT ·shuffle4AVX2(SB), NOSPLIT, $0-24
	START

step:
	LOAD(0, 4, X0, Y0)
	LOAD(1, 4, X1, Y1)
	LOAD(2, 4, X2, Y2)
	LOAD(3, 4, X3, Y3)
	UP4; DOWN4; UP4; DOWN4
	VMOVDQU Y0, PLANE_0
	VMOVDQU Y1, PLANE_1
	VMOVDQU Y2, PLANE_2
	VMOVDQU Y3, PLANE_3
	REPEAT(4, step)
	RET

TEXT ·unshuffle4AVX2(SB), NOSPLIT, $0-24
	START

step:
	VMOVDQU PLANE_0, Y0
	VMOVDQU PLANE_1, Y1
	VMOVDQU PLANE_2, Y2
	VMOVDQU PLANE_3, Y3
	UP4; DOWN4
	STORE(0, 4, X0, Y0)
	STORE(1, 4, X1, Y1)
	STORE(2, 4, X2, Y2)
	STORE(3, 4, X3, Y3)
	REPEAT(4, step)
	RET

TEXT ·shuffle8AVX2(SB), NOSPLIT, $0-24
	START

step:
	LOAD(0, 8, X0, Y0)
	LOAD(1, 8, X1, Y1)
	LOAD(2, 8, X2, Y2)
	LOAD(3, 8, X3, Y3)
	LOAD(4, 8, X4, Y4)
	LOAD(5, 8, X5, Y5)
	LOAD(6, 8, X6, Y6)
	LOAD(7, 8, X7, Y7)
	UP8; DOWN8; UP8; DOWN8
	LEAQ    (PLANES)(STRIDE*4), PLANE4
	VMOVDQU Y0, PLANE_0
	VMOVDQU Y1, PLANE_1
	VMOVDQU Y2, PLANE_2
	VMOVDQU Y3, PLANE_3
	VMOVDQU Y4, PLANE_4
	VMOVDQU Y5, PLANE_5
	VMOVDQU Y6, PLANE_6
	VMOVDQU Y7, PLANE_7
	REPEAT(8, step)
	RET

TEXT ·unshuffle8AVX2(SB), NOSPLIT, $0-24
	START

step:
	LEAQ    (PLANES)(STRIDE*4), PLANE4
	VMOVDQU PLANE_0, Y0
	VMOVDQU PLANE_1, Y1
	VMOVDQU PLANE_2, Y2
	VMOVDQU PLANE_3, Y3
	VMOVDQU PLANE_4, Y4
	VMOVDQU PLANE_5, Y5
	VMOVDQU PLANE_6, Y6
	VMOVDQU PLANE_7, Y7
	UP8; DOWN8; UP8
	STORE(0, 8, X8, Y8)
	STORE(1, 8, X9, Y9)
	STORE(2, 8, X10, Y10)
	STORE(3, 8, X11, Y11)
	STORE(4, 8, X12, Y12)
	STORE(5, 8, X13, Y13)
	STORE(6, 8, X14, Y14)
	STORE(7, 8, X15, Y15)
	REPEAT(8, step)
	RET
