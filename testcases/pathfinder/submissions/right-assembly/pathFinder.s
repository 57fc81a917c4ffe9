# A* on a map of grass and water, drawn as it goes.
.include "common.s"

.text

# a0 open list, a1 closed list, a2 map buffer, a3 start, a4 goal, a5 water, a6 its length.
# Returns 1 if there is a path.
pathFinder:
    addi sp, sp, -28
    sw   ra, 0(sp)
    sw   a0, 4(sp)
    sw   a1, 8(sp)
    sw   a2, 12(sp)
    sw   a3, 16(sp)
    sw   a4, 20(sp)
    mv   a0, a5
    mv   a1, a6
    jal  buildMap
    lw   a0, 12(sp)
    lw   a1, 16(sp)
    lw   a2, 20(sp)
    jal  drawMap
    lw   a0, 4(sp)
    lw   a1, 8(sp)
    lw   a2, 12(sp)
    lw   a3, 16(sp)
    lw   a4, 20(sp)
    jal  aStar
    sw   a0, 24(sp)
    lw   a0, 8(sp)
    lw   a1, 16(sp)
    lw   a2, 20(sp)
    jal  drawSoln
    lw   a0, 24(sp)             # whether aStar found a path
    lw   ra, 0(sp)
    addi sp, sp, 28
    ret

# Returns the number of cells in t0, and changes only t0 and t1.
cellCount:
    lw   t0, ROWS
    lw   t1, COLS
    mul  t0, t0, t1
    jr   t6

# a0 water, a1 its length, a2 map buffer.
buildMap:
    jal  t6, cellCount
    mv   t1, a2
buildMapClear:
    sw   zero, 0(t1)            # grass
    addi t1, t1, 4
    addi t0, t0, -1
    bgtz t0, buildMapClear
    li   t2, 1
buildMapFlood:
    blez a1, buildMapDone
    lw   t0, 0(a0)
    slli t0, t0, 2
    add  t0, t0, a2
    sw   t2, 0(t0)
    addi a0, a0, 4
    addi a1, a1, -1
    j    buildMapFlood
buildMapDone:
    ret

# a0 map buffer, a1 cell. Returns 1 for water.
isWater:
    slli a1, a1, 2
    add  a0, a0, a1
    lw   a0, 0(a0)              # the cell's element
    ret

# a0 and a1 are cells. Returns the rows plus the columns between them.
manhattan:
    lw   t0, COLS
    div  t1, a0, t0
    div  t2, a1, t0
    sub  t1, t1, t2
    bgez t1, manhattanAcross
    neg  t1, t1
manhattanAcross:
    rem  t2, a0, t0
    rem  t3, a1, t0
    sub  t2, t2, t3
    bgez t2, manhattanSum
    neg  t2, t2
manhattanSum:
    add  a0, t1, t2
    ret

# a0 cell, a1 colour.
paint:
    mv   a4, a1
    lw   t0, COLS
    rem  a1, a0, t0
    div  a0, a0, t0
    li   a2, 0                  # a height of one cell
    li   a3, 0                  # a width of one cell
    li   a5, 0
    j    GLIR_PrintRect

# a0 start, a1 goal.
paintEnds:
    addi sp, sp, -8
    sw   ra, 0(sp)
    sw   a1, 4(sp)
    lw   a1, RED
    jal  paint
    lw   a0, 4(sp)
    lw   a1, YELLOW
    lw   ra, 0(sp)
    addi sp, sp, 8
    j    paint

# a0 map buffer, a1 start, a2 goal.
drawMap:
    addi sp, sp, -20
    sw   ra, 0(sp)
    sw   s0, 4(sp)
    sw   a0, 8(sp)
    sw   a1, 12(sp)
    sw   a2, 16(sp)
    li   s0, 0
drawMapCell:
    lw   a0, 8(sp)
    mv   a1, s0
    jal  isWater
    lw   a1, GREEN
    beqz a0, drawMapPaint
    lw   a1, BLUE
drawMapPaint:
    mv   a0, s0
    jal  paint
    addi s0, s0, 1
    jal  t6, cellCount
    blt  s0, t0, drawMapCell
    lw   a0, 12(sp)
    lw   a1, 16(sp)
    lw   s0, 4(sp)              # drawMap's saved register
    lw   ra, 0(sp)
    addi sp, sp, 20
    j    paintEnds

# a0 closed list, a1 start, a2 goal.
drawSoln:
    addi sp, sp, -20
    sw   ra, 0(sp)
    sw   a0, 4(sp)
    sw   a1, 8(sp)
    sw   a2, 12(sp)
    sw   a2, 16(sp)             # the cell that was painted last
drawSolnBack:
    lw   t0, 16(sp)
    li   t1, 12
    mul  t1, t1, t0
    lw   t2, 4(sp)
    add  t1, t1, t2
    lw   a0, 0(t1)
    bltz a0, drawSolnEnds       # the goal was never visited
    beq  a0, t0, drawSolnEnds   # the start is its own parent
    sw   a0, 16(sp)
    lw   a1, PURPLE
    jal  paint
    j    drawSolnBack
drawSolnEnds:
    lw   a0, 8(sp)
    lw   a1, 12(sp)
    jal  paintEnds              # the ends again
    lw   ra, 0(sp)
    addi sp, sp, 20
    ret

# a0 open list, a1 closed list, a2 map buffer, a3 start, a4 goal. Returns 1 if there is a path.
# s0 open list, s1 closed list, s2 map buffer, s3 goal, s4 the cell being expanded, s5 its g plus 1.
aStar:
    addi sp, sp, -28
    sw   ra, 0(sp)
    sw   s0, 4(sp)
    sw   s1, 8(sp)
    sw   s2, 12(sp)
    sw   s3, 16(sp)
    sw   s4, 20(sp)
    sw   s5, 24(sp)
    mv   s0, a0
    mv   s1, a1
    mv   s2, a2
    mv   s3, a4
    sw   zero, SIZE, t0
    jal  t6, cellCount
    li   t1, -1
aStarClear:
    sw   t1, 0(a1)
    sw   zero, 4(a1)
    sw   zero, 8(a1)
    addi a1, a1, 12
    addi t0, t0, -1
    bgtz t0, aStarClear
    mv   s4, a3
    li   s5, 0
    mv   a0, a3
    jal  visit
aStarNext:
    lw   a0, SIZE
    beqz a0, aStarDone          # the open list has run out
    mv   a0, s0
    mv   a1, s1
    jal  popMin
    mv   s4, a0
    li   a0, 1
    beq  s4, s3, aStarDone
    mv   a0, s4
    lw   a1, GREY
    jal  paint
    li   t0, 12
    mul  t0, t0, s4
    add  t0, t0, s1
    lw   s5, 4(t0)
    addi s5, s5, 1
aStarLeft:
    lw   t0, COLS
    rem  t1, s4, t0
    beqz t1, aStarRight
    addi a0, s4, -1
    jal  visit
aStarRight:
    lw   t0, COLS
    addi a0, s4, 1
    rem  t1, a0, t0
    beqz t1, aStarTop
    jal  visit
aStarTop:
    lw   t0, COLS
    sub  a0, s4, t0             # the cell above
    jal  visit
    lw   t0, COLS
    add  a0, s4, t0             # the cell below
    jal  visit
    j    aStarNext
aStarDone:
    lw   ra, 0(sp)
    lw   s0, 4(sp)
    lw   s1, 8(sp)
    lw   s2, 12(sp)
    lw   s3, 16(sp)
    lw   s4, 20(sp)
    lw   s5, 24(sp)
    addi sp, sp, 28
    ret

# a0 is a cell beside s4, or off the map. It reads aStar's saved registers.
visit:
    addi sp, sp, -8
    sw   ra, 0(sp)
    sw   a0, 4(sp)
    jal  t6, cellCount
    bgeu a0, t0, visitDone
    mv   a1, a0
    mv   a0, s2
    jal  isWater
    bnez a0, visitDone
    lw   a0, 4(sp)
    mv   a1, s3
    jal  manhattan
    lw   a2, 4(sp)
    li   t0, 12
    mul  t0, t0, a2
    add  t0, t0, s1
    lw   t1, 0(t0)
    lw   t2, 4(t0)
    bltz t1, visitRecord
    bge  s5, t2, visitDone      # the known way is no longer
visitRecord:
    sw   s4, 0(t0)
    sw   s5, 4(t0)
    sw   a0, 8(t0)
    mv   a0, s0
    mv   a1, s1
    bltz t1, visitInsert
    jal  minHeap
    j    visitDone
visitInsert:
    jal  insert
visitDone:
    lw   ra, 0(sp)
    addi sp, sp, 8
    ret
