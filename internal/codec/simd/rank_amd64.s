//go:build !purego

#include "textflag.h"

// func rankAVX2(ranks, keys *int64, n int)
// n is positive. Both arrays have room for n rounded up to a multiple of 8.
TEXT ·rankAVX2(SB), NOSPLIT, $0-24
	MOVQ ranks+0(FP), DI
	MOVQ keys+8(FP), SI
	MOVQ n+16(FP), CX
	XORL AX, AX

eight:
	VMOVDQU (SI)(AX*8), Y0
	VMOVDQU 32(SI)(AX*8), Y1
	VPXOR   Y2, Y2, Y2
	VPXOR   Y3, Y3, Y3
	XORL    BX, BX

other:
	// A comparison that holds gives -1.
	VPBROADCASTQ (SI)(BX*8), Y4
	VPCMPGTQ     Y4, Y0, Y5
	VPCMPGTQ     Y4, Y1, Y6
	VPSUBQ       Y5, Y2, Y2
	VPSUBQ       Y6, Y3, Y3
	INCQ         BX
	CMPQ         BX, CX
	JCS          other

	VMOVDQU Y2, (DI)(AX*8)
	VMOVDQU Y3, 32(DI)(AX*8)
	ADDQ    $8, AX
	CMPQ    AX, CX
	JCS     eight
	VZEROUPPER
	RET
