//go:build !purego

#include "textflag.h"

DATA reversed<>+0(SB)/8, $0x0405060700010203
DATA reversed<>+8(SB)/8, $0x0c0d0e0f08090a0b
GLOBL reversed<>(SB), RODATA|NOPTR, $16

// func risesAVX2(table *byte, n int) bool
// n is a positive multiple of 32, and the table has 4 bytes more.
TEXT ·risesAVX2(SB), NOSPLIT, $0-17
	MOVQ           table+0(FP), SI
	MOVQ           n+8(FP), CX
	VBROADCASTI128 reversed<>(SB), Y0
	VPXOR          Y1, Y1, Y1
	XORL           AX, AX

loop:
	VMOVDQU (SI)(AX*1), Y2
	VMOVDQU 4(SI)(AX*1), Y3
	VPSHUFB Y0, Y2, Y2
	VPSHUFB Y0, Y3, Y3

	// The larger of two neighbours has to be the later one.
	VPMAXUD Y2, Y3, Y2
	VPXOR   Y2, Y3, Y2
	VPOR    Y2, Y1, Y1
	ADDQ    $32, AX
	CMPQ    AX, CX
	JCS     loop
	VPTEST  Y1, Y1
	SETEQ   ret+16(FP)
	VZEROUPPER
	RET

// func divideAVX2(quotients *int64, table *byte, n int, origin int64, shift int) (remainders int64)
// n is a positive multiple of 4.
TEXT ·divideAVX2(SB), NOSPLIT, $0-48
	MOVQ         quotients+0(FP), DI
	MOVQ         table+8(FP), SI
	MOVQ         n+16(FP), CX
	MOVQ         origin+24(FP), AX
	MOVQ         shift+32(FP), BX
	VMOVQ        AX, X4
	VPBROADCASTQ X4, Y4
	VMOVQ        BX, X5
	VMOVDQU      reversed<>(SB), X0
	VPXOR        Y1, Y1, Y1
	XORL         AX, AX

loop:
	VMOVDQU   (SI)(AX*4), X2
	VPSHUFB   X0, X2, X2
	VPMOVZXDQ X2, Y2
	VPSUBQ    Y4, Y2, Y2
	VPOR      Y2, Y1, Y1
	VPSRLQ    X5, Y2, Y2
	VMOVDQU   Y2, (DI)(AX*8)
	ADDQ      $4, AX
	CMPQ      AX, CX
	JCS       loop

	VEXTRACTI128 $1, Y1, X2
	VPOR         X2, X1, X1
	VPEXTRQ      $1, X1, AX
	VMOVQ        X1, BX
	ORQ          AX, BX
	MOVQ         BX, remainders+40(FP)
	VZEROUPPER
	RET
