//go:build !purego

#include "textflag.h"

// func findAVX2(data *byte, n int, wanted uint32) (found uint64)
// n counts numbers, and is a multiple of 8 from 8 to 64.
TEXT ·findAVX2(SB), NOSPLIT, $0-32
	MOVQ         data+0(FP), SI
	MOVQ         n+8(FP), CX
	MOVL         wanted+16(FP), AX
	VMOVD        AX, X0
	VPBROADCASTD X0, Y0
	XORL         AX, AX

	// From the last eight numbers to the first, whose bits end up lowest.
loop:
	VPCMPEQD  -32(SI)(CX*4), Y0, Y1
	VMOVMSKPS Y1, BX
	SHLQ      $8, AX
	ORQ       BX, AX
	SUBQ      $8, CX
	JNE       loop
	MOVQ      AX, found+24(FP)
	VZEROUPPER
	RET
