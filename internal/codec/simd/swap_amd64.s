//go:build !purego

#include "textflag.h"

DATA identity<>+0(SB)/8, $0x0706050403020100
DATA identity<>+8(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL identity<>(SB), RODATA|NOPTR, $16

// func swapAVX2(dst, src *byte, n, size int)
// n is a positive multiple of 32.
TEXT ·swapAVX2(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	MOVQ size+24(FP), AX

	// Byte i comes from byte i ^ (size-1).
	DECQ           AX
	VMOVQ          AX, X1
	VPBROADCASTB   X1, Y1
	VBROADCASTI128 identity<>(SB), Y0
	VPXOR          Y0, Y1, Y1
	XORL           AX, AX

loop:
	VMOVDQU (SI)(AX*1), Y0
	VPSHUFB Y1, Y0, Y0
	VMOVDQU Y0, (DI)(AX*1)
	ADDQ    $32, AX
	CMPQ    AX, CX
	JCS     loop
	VZEROUPPER
	RET
