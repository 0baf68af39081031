//go:build !purego

#include "textflag.h"

// The weights of the bytes of a vector, from 32 down to 1.
DATA weights<>+0(SB)/8, $0x191a1b1c1d1e1f20
DATA weights<>+8(SB)/8, $0x1112131415161718
DATA weights<>+16(SB)/8, $0x090a0b0c0d0e0f10
DATA weights<>+24(SB)/8, $0x0102030405060708
GLOBL weights<>(SB), RODATA|NOPTR, $32

#define ZERO    Y4
#define ONES    Y5 // 16 bits each
#define WEIGHTS Y6
#define EARLIER Y7 // total, over the vectors, of the sum before each

// TOTAL adds up the eight 32-bit lanes of y, whose lower half is x.
#define TOTAL(y, x, result) \
	VEXTRACTI128 $1, y, X2; \
	VPADDD       X2, x, x;  \
	VPHADDD      x, x, x;   \
	VPHADDD      x, x, x;   \
	VMOVD        x, result

// func adlerAVX2(data *byte, n int) (sum, weighted uint32)
// n is a positive multiple of 32.
TEXT ·adlerAVX2(SB), NOSPLIT, $0-24
	MOVQ     data+0(FP), SI
	MOVQ     n+8(FP), CX
	VPXOR    Y0, Y0, Y0
	VPXOR    Y1, Y1, Y1
	VPXOR    ZERO, ZERO, ZERO
	VPXOR    EARLIER, EARLIER, EARLIER
	VPCMPEQW ONES, ONES, ONES
	VPSRLW   $15, ONES, ONES
	VMOVDQU  weights<>(SB), WEIGHTS

loop:
	VMOVDQU    (SI), Y2
	VPADDD     Y0, EARLIER, EARLIER
	VPSADBW    ZERO, Y2, Y3
	VPADDD     Y3, Y0, Y0
	VPMADDUBSW WEIGHTS, Y2, Y3
	VPMADDWD   ONES, Y3, Y3
	VPADDD     Y3, Y1, Y1
	ADDQ       $32, SI
	SUBQ       $32, CX
	JNE        loop

	VPSLLD $5, EARLIER, EARLIER
	VPADDD EARLIER, Y1, Y1
	TOTAL(Y0, X0, AX)
	TOTAL(Y1, X1, BX)
	MOVL   AX, sum+16(FP)
	MOVL   BX, weighted+20(FP)
	VZEROUPPER
	RET
