//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// This is decodePortable of packets.go, with the range decoder in registers throughout.

#define WIDTH AX
#define CODE  BX
#define IN    SI  // address of the next input byte
#define OUT   BP  // address of d.out
#define POS   DI
#define D     R8
#define STATE R9
#define REP0  R10 // d.reps[0]
#define TREE  R11 // address of the probabilities in use
#define NODE  R12 // place in TREE; between packets, its low byte is the previous output byte
#define PROB  R13
#define NEXT  R14 // probability of the next bit of a tree
#define LEN   R15 // position context, then match length
#define T0    CX
#define T1    DX

#define MODEL(field) (decoder_model+field)
#define REP(n)       (decoder_reps+4*n)(D)

// REFILL shifts in a byte if the range has become narrow. A branch is quicker here than CMOV.
#define REFILL \
	CMPL WIDTH, $const_minWidth; \
	JCC  5(PC);                  \
	SHLL $8, CODE;               \
	SHLL $8, WIDTH;              \
	MOVB (IN), CODE;             \
	INCQ IN

// FLAG decodes a bit with the probability at p. For a 1 it jumps to one, where FLAG_IS_ONE must follow.
#define FLAG(p, one) \
	MOVWLZX p, PROB;                   \
	MOVL    WIDTH, T0;                 \
	SHRL    $const_probBits, WIDTH;    \
	IMULL   PROB, WIDTH;               \
	CMPL    CODE, WIDTH;               \
	JCC     one;                       \
	LEAL    -const_zeroBias(PROB), T0; \
	ADAPT(p);                          \
	REFILL

#define FLAG_IS_ONE(p) \
	SUBL WIDTH, CODE; \
	SUBL WIDTH, T0;   \
	MOVL T0, WIDTH;   \
	MOVL PROB, T0;    \
	ADAPT(p);         \
	REFILL

// ADAPT stores the new PROB at p. T0 is PROB, less zeroBias after a 0 bit.
#define ADAPT(p) \
	SARL $const_adaptBits, T0; \
	SUBL T0, PROB;             \
	MOVW PROB, p

// SPLIT decodes a bit with PROB, without a branch, and sets the carry flag for a 0.
#define SPLIT \
	MOVL    WIDTH, T0;              \
	SHRL    $const_probBits, WIDTH; \
	IMULL   PROB, WIDTH;            \
	MOVL    CODE, T1;               \
	SUBL    WIDTH, T0;              \
	SUBL    WIDTH, CODE;            \
	CMOVLCC T0, WIDTH

// DESCEND follows SPLIT. It moves NODE to the child that the bit names, and prepares T0 for ADAPT.
#define DESCEND \
	CMOVLCS T1, CODE;                  \
	LEAL    -const_zeroBias(PROB), T0; \
	CMOVLCC PROB, T0;                  \
	MOVL    NODE, T1;                  \
	LEAL    1(NODE)(NODE*1), NODE;     \
	SBBL    $0, NODE

#define TREE_ROOT \
	MOVL    $1, NODE; \
	MOVWLZX 2(TREE), PROB

// TREE_BIT decodes a bit of TREE. Both children are loaded while the bit is still unknown.
#define TREE_BIT \
	MOVWLZX (TREE)(NODE*4), NEXT;  \
	SPLIT;                         \
	CMOVWCC 2(TREE)(NODE*4), NEXT; \
	DESCEND;                       \
	ADAPT((TREE)(T1*2));           \
	MOVL    NEXT, PROB;            \
	REFILL

#define TREE_3_BITS TREE_BIT; TREE_BIT; TREE_BIT

// PREDICTED_BIT decodes a bit of a literal that has so far equalled the predicted byte, which is
// in LEN below a leading 1. At the first difference it continues in the plain tree, at differs.
#define PREDICTED_BIT(bitsAfter, differs) \
	MOVL    LEN, NEXT;            \
	SHRL    $bitsAfter, NEXT;     \
	MOVWLZX PREDICTED, PROB;      \
	SPLIT;                        \
	DESCEND;                      \
	ADAPT(PREDICTED);             \
	MOVWLZX (TREE)(NODE*2), PROB; \
	REFILL;                       \
	CMPL    NODE, NEXT;           \
	JNE     differs

#define PREDICTED (2*const_byteProbs)(TREE)(NEXT*2)

// START_PACKET leaves at a limit. It sets LEN to the position context and NEXT to the index into isMatch.
#define START_PACKET \
	CMPQ POS, posLimit+16(FP);         \
	JGE  done;                         \
	CMPQ IN, inLimit-8(SP);            \
	JCC  done;                         \
	MOVL POS, LEN;                     \
	ANDL decoder_positionMask(D), LEN; \
	MOVL STATE, NEXT;                  \
	SHLL $const_maxPositionBits, NEXT; \
	ADDL LEN, NEXT

#define LITERAL_CONTEXT \
	MOVL  POS, T0;                     \
	SHLL  $8, T0;                      \
	MOVB  NODE, T0;                    \
	ANDL  decoder_contextMask(D), T0;  \
	IMULL decoder_contextScale(D), T0; \
	LEAQ  MODEL(model_literal)(D)(T0*2), TREE

#define ENTER_STATE(afterLiteral, afterMatch) \
	CMPL    STATE, $const_firstMatchState; \
	MOVL    $afterLiteral, STATE;          \
	MOVL    $afterMatch, T0;               \
	CMOVLCC T0, STATE

#define IS_MATCH     MODEL(model_isMatch)(D)(NEXT*2)
#define IS_REP0_LONG MODEL(model_isRep0Long)(D)(NEXT*2)
#define IS_REP       MODEL(model_isRep)(D)(STATE*2)
#define IS_NOT_REP0  MODEL(model_isNotRep0)(D)(STATE*2)
#define IS_NOT_REP1  MODEL(model_isNotRep1)(D)(STATE*2)
#define IS_NOT_REP2  MODEL(model_isNotRep2)(D)(STATE*2)

// LENGTH decodes LEN with the lengthModel at TREE and the position context in LEN.
// Its arguments name the labels that it needs. The constants cancel the leading 1 of NODE.
#define LENGTH(notShort, long, last3) \
	SHLL $4, LEN;                                 \
	FLAG(lengthModel_isNotShort(TREE), notShort); \
	LEAQ lengthModel_short(TREE)(LEN*1), TREE;    \
	MOVQ $(const_minMatch-8), LEN;                \
	TREE_ROOT;                                    \
	JMP  last3;                                   \
long:                                             \
	FLAG_IS_ONE(lengthModel_isLong(TREE));        \
	ADDQ $lengthModel_long, TREE;                 \
	MOVQ $(const_minMatch+16-256), LEN;           \
	TREE_ROOT;                                    \
	TREE_3_BITS; TREE_BIT; TREE_BIT;              \
	JMP  last3;                                   \
notShort:                                         \
	FLAG_IS_ONE(lengthModel_isNotShort(TREE));    \
	FLAG(lengthModel_isLong(TREE), long);         \
	LEAQ lengthModel_medium(TREE)(LEN*1), TREE;   \
	MOVQ $const_minMatch, LEN;                    \
	TREE_ROOT;                                    \
last3:                                            \
	TREE_3_BITS;                                  \
	ADDQ NODE, LEN

// func decodePackets(d *decoder, t *tables, posLimit, readLimit int) bool
TEXT ·decodePackets(SB), NOSPLIT, $16-33
	MOVQ    d+0(FP), D
	MOVQ    (decoder_rangeDecoder+rangeDecoder_in)(D), IN
	MOVQ    readLimit+24(FP), T0
	ADDQ    IN, T0
	MOVQ    T0, inLimit-8(SP)
	ADDQ    (decoder_rangeDecoder+rangeDecoder_read)(D), IN
	MOVL    (decoder_rangeDecoder+rangeDecoder_width)(D), WIDTH
	MOVL    (decoder_rangeDecoder+rangeDecoder_code)(D), CODE
	MOVQ    decoder_out(D), OUT
	MOVQ    decoder_pos(D), POS
	MOVL    decoder_state(D), STATE
	MOVL    REP(0), REP0
	MOVBLZX -1(OUT)(POS*1), NODE
	CMPL    STATE, $const_firstMatchState
	JCC     afterMatch

afterLiteral:
	START_PACKET
	FLAG(IS_MATCH, match)
	LITERAL_CONTEXT
	TREE_ROOT
	XORL    T0, T0
	SUBL    $3, STATE
	CMOVLCS T0, STATE
	TREE_BIT

	// Each label has the number of bits that are left.
literal7:
	TREE_BIT
literal6:
	TREE_BIT
literal5:
	TREE_BIT
literal4:
	TREE_BIT
literal3:
	TREE_BIT
literal2:
	TREE_BIT
literal1:
	TREE_BIT
literal0:
	MOVB NODE, (OUT)(POS*1)
	INCQ POS
	JMP  afterLiteral

afterMatch:
	START_PACKET
	FLAG(IS_MATCH, match)
	LITERAL_CONTEXT
	MOVQ    POS, T0
	SUBQ    REP0, T0
	MOVBLZX -1(OUT)(T0*1), LEN
	LEAL    -6(STATE), T0
	SUBL    $3, STATE
	CMPL    STATE, $7
	CMOVLCC T0, STATE
	ORL     $const_byteProbs, LEN
	MOVL    $1, NODE
	PREDICTED_BIT(7, literal7)
	PREDICTED_BIT(6, literal6)
	PREDICTED_BIT(5, literal5)
	PREDICTED_BIT(4, literal4)
	PREDICTED_BIT(3, literal3)
	PREDICTED_BIT(2, literal2)
	PREDICTED_BIT(1, literal1)
	PREDICTED_BIT(0, literal0)
	JMP     literal0

match:
	FLAG_IS_ONE(IS_MATCH)
	FLAG(IS_REP, rep)
	ENTER_STATE(7, 10)
	MOVL REP(1), T0
	MOVL REP(2), T1
	MOVL REP0, REP(1)
	MOVL T0, REP(2)
	MOVL T1, REP(3)
	LEAQ MODEL(model_matchLength)(D), TREE
	LENGTH(matchNotShort, matchLong, matchLast3)

	// The slot, from the tree for this length.
	MOVL    $(const_minMatch+3), T0
	CMPL    LEN, T0
	CMOVLCS LEN, T0
	SHLL    $7, T0
	LEAQ    (MODEL(model_slot)-const_minMatch*128)(D)(T0*1), TREE
	TREE_ROOT
	TREE_3_BITS; TREE_3_BITS
	LEAL    -64(NODE), REP0
	CMPL    REP0, $const_firstNearSlot
	JCS     copy

	// REP0 becomes the two highest bits of the distance, and T0 the number of bits below them.
	LEAL -64(NODE), T1
	LEAL -66(NODE), T0
	SHRL $1, T0
	ANDL $1, REP0
	ORL  $2, REP0
	CMPL T1, $const_firstFarSlot
	JCC  far

	SHLL $6, T1
	LEAQ (MODEL(model_near)-const_firstNearSlot*64)(D)(T1*1), TREE
	SHLL T0, REP0
	MOVL T0, bitsLeft-16(SP)
	TREE_ROOT

nearBit:
	TREE_BIT
	DECL bitsLeft-16(SP)
	JNE  nearBit
	JMP  lowBits

far:
	LEAL -const_alignBits(T0), NEXT

directBit:
	SHRL    $1, WIDTH
	MOVL    CODE, T0
	LEAL    1(REP0)(REP0*1), REP0
	SUBL    WIDTH, CODE
	CMOVLCS T0, CODE
	SBBL    $0, REP0
	REFILL
	DECL    NEXT
	JNE     directBit

	SHLL $const_alignBits, REP0
	LEAQ MODEL(model_align)(D), TREE
	TREE_ROOT
	TREE_3_BITS; TREE_BIT

lowBits:
	MOVQ    t+8(FP), T0
	MOVBLZX tables_reversed(T0)(NODE*1), T0
	ORL     T0, REP0
	JMP     copy

rep:
	FLAG_IS_ONE(IS_REP)
	FLAG(IS_NOT_REP0, notRep0)
	FLAG(IS_REP0_LONG, rep0Long)
	ENTER_STATE(9, 11)
	MOVL $1, LEN
	JMP  copy

rep0Long:
	FLAG_IS_ONE(IS_REP0_LONG)
	JMP repLength

notRep0:
	// Each step back passes one distance down the list.
	FLAG_IS_ONE(IS_NOT_REP0)
	MOVL REP(1), T1
	MOVL REP0, REP(1)
	MOVL T1, REP0
	FLAG(IS_NOT_REP1, notRep1)
	JMP  repLength

notRep1:
	FLAG_IS_ONE(IS_NOT_REP1)
	MOVL REP(2), T1
	MOVL REP0, REP(2)
	MOVL T1, REP0
	FLAG(IS_NOT_REP2, notRep2)
	JMP  repLength

notRep2:
	FLAG_IS_ONE(IS_NOT_REP2)
	MOVL REP(3), T1
	MOVL REP0, REP(3)
	MOVL T1, REP0

repLength:
	ENTER_STATE(8, 11)
	LEAQ MODEL(model_repLength)(D), TREE
	LENGTH(repNotShort, repLong, repLast3)

copy:
	// TREE is the source and NEXT the destination. A distance below 16 is spread over the 16 bytes.
	CMPQ    REP0, POS
	JCC     invalid
	LEAQ    (OUT)(POS*1), NEXT
	LEAQ    -1(NEXT), TREE
	SUBQ    REP0, TREE
	ADDQ    LEN, POS
	MOVQ    t+8(FP), PROB
	MOVL    $15, T0
	CMPL    REP0, T0
	CMOVLCS REP0, T0
	SHLL    $4, T0
	MOVOU   (TREE), X0
	MOVOU   tables_period(PROB)(T0*1), X1
	PSHUFB  X1, X0
	MOVOU   X0, (NEXT)
	CMPL    LEN, $16
	JHI     copyLong

copied:
	// The source has the last byte too, and is usually ready sooner.
	MOVBLZX -1(TREE)(LEN*1), NODE
	JMP     afterMatch

copyLong:
	CMPL REP0, $16
	JCS  copyPeriodic
	MOVL $16, T0

copy16:
	MOVOU (TREE)(T0*1), X0
	MOVOU X0, (NEXT)(T0*1)
	ADDL  $16, T0
	CMPL  T0, LEN
	JCS   copy16
	JMP   copied

copyPeriodic:
	MOVBLZX tables_stride(PROB)(REP0*1), T1
	MOVL    T1, T0

store16:
	MOVOU X0, (NEXT)(T0*1)
	ADDL  T1, T0
	CMPL  T0, LEN
	JCS   store16
	JMP   copied

invalid:
	MOVB $0, ret+32(FP)
	RET

done:
	SUBQ (decoder_rangeDecoder+rangeDecoder_in)(D), IN
	MOVQ IN, (decoder_rangeDecoder+rangeDecoder_read)(D)
	MOVL WIDTH, (decoder_rangeDecoder+rangeDecoder_width)(D)
	MOVL CODE, (decoder_rangeDecoder+rangeDecoder_code)(D)
	MOVQ POS, decoder_pos(D)
	MOVL STATE, decoder_state(D)
	MOVL REP0, REP(0)
	MOVB $1, ret+32(FP)
	RET
