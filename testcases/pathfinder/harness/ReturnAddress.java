import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;

import rars.riscv.hardware.AddressErrorException;

/** Reads machine code, to tell whether a function has lost its own return address. */
final class ReturnAddress {
    private static final int RA = 1;
    private static final int JAL = 0x6f, JALR = 0x67, BRANCH = 0x63, STORE = 0x23;

    private ReturnAddress() {}

    /** Whether the code after a call reaches a return, and no way from there sets ra again. */
    static boolean isNeverRestored(Machine machine, int afterCall) throws AddressErrorException {
        Set<Integer> visited = new HashSet<>();
        Deque<Integer> unvisited = new ArrayDeque<>();
        unvisited.push(afterCall);
        boolean returns = false;
        while (!unvisited.isEmpty()) {
            int address = unvisited.pop();
            int word = machine.instruction(address);
            if (word == 0 || !visited.add(address)) continue;
            int opcode = word & 0x7f, target = word >> 7 & 31, source = word >> 15 & 31;
            if (opcode == JALR && target == 0) {
                // A jump through another register may go anywhere.
                if (source != RA) return false;
                returns = true;
            } else if (opcode == STORE && (word >> 20 & 31) == RA) {
                // A function that was jumped to saves the lost address, and later returns to it.
                returns = true;
            } else if (opcode == JAL && target == 0) {
                unvisited.push(address + jumpOffset(word));
            } else {
                if (opcode == BRANCH) unvisited.push(address + branchOffset(word));
                boolean isCall = opcode == JAL || opcode == JALR;
                if (!isCall && opcode != BRANCH && opcode != STORE && target == RA) return false;
                unvisited.push(address + 4);
            }
        }
        return returns;
    }

    private static int jumpOffset(int word) {
        return word >> 31 << 20 | word & 0xff000 | (word >> 20 & 1) << 11 | (word >> 21 & 0x3ff) << 1;
    }

    private static int branchOffset(int word) {
        return word >> 31 << 12 | (word >> 7 & 1) << 11 | (word >> 25 & 0x3f) << 5 | (word >> 8 & 0xf) << 1;
    }
}
