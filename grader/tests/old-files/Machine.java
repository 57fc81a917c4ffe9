import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.PrintStream;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.Set;

import rars.AssemblyException;
import rars.ErrorMessage;
import rars.ProgramStatement;
import rars.RISCVprogram;
import rars.SimulationException;
import rars.api.Options;
import rars.api.Program;
import rars.assembler.SymbolTable;
import rars.riscv.hardware.AddressErrorException;
import rars.riscv.hardware.RegisterFile;
import rars.simulator.Simulator;

/** The student's program inside RARS, assembled once, with its functions there to be called. */
class Machine {
    static final String SOURCE = "pathFinder.s";
    static final PrintStream REAL_OUT = System.out;

    /** No instruction lies here, so a function that returns to it stops the simulator. */
    private static final int HOME = 0x00500000;
    private static final int STACK = 0x7fffe000;
    private static final int LONGEST_OUTPUT = 1 << 20;
    private static final String[] SAVED = {"s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "sp"};

    /** A function did not return. */
    static class Stopped extends Exception {
        private static final long serialVersionUID = 1;
        final boolean isEndless;

        Stopped(String why, boolean isEndless) {
            super(why);
            this.isEndless = isEndless;
        }
    }

    /** The saved registers that any call has failed to restore. */
    final Set<String> clobbered = new LinkedHashSet<>();
    private final Options options = new Options();
    private final Program program = new Program(options);
    private final ByteArrayOutputStream output = new ByteArrayOutputStream();
    private final SymbolTable labels;

    Machine() throws AssemblyException, ReflectiveOperationException {
        System.setOut(new PrintStream(output, true, StandardCharsets.UTF_8) {
            /** RARS closes it each time that it stops. */
            @Override
            public void close() {}
        });
        program.assemble(new File(SOURCE).getAbsolutePath());
        // RARS's API keeps the labels to itself.
        Field code = Program.class.getDeclaredField("code");
        code.setAccessible(true);
        labels = ((RISCVprogram) code.get(program)).getLocalSymbolTable();
    }

    void limitSteps(int steps) {
        options.maxSteps = steps;
    }

    void restart() {
        program.setup(new ArrayList<>(), null);
    }

    int address(String label) {
        return labels.getAddressLocalOrGlobal(label);
    }

    boolean has(String label) {
        return address(label) != SymbolTable.NOT_FOUND;
    }

    void write(int address, int... words) throws AddressErrorException {
        for (int i = 0; i < words.length; i++) program.getMemory().setWord(address + 4 * i, words[i]);
    }

    int[] read(int address, int count) throws AddressErrorException {
        int[] words = new int[count];
        for (int i = 0; i < count; i++) words[i] = program.getMemory().getWord(address + 4 * i);
        return words;
    }

    String takeOutput() {
        String text = new String(output.toByteArray(), 0, Math.min(output.size(), LONGEST_OUTPUT), StandardCharsets.UTF_8);
        output.reset();
        return text;
    }

    /** Returns a0. */
    int call(String function, int... args) throws Stopped, AddressErrorException {
        for (int i = 0; i < args.length; i++) program.setRegisterValue("a" + i, args[i]);
        for (int i = 0; i < SAVED.length; i++) program.setRegisterValue(SAVED[i], sentinel(i));
        program.setRegisterValue("ra", HOME);
        RegisterFile.setProgramCounter(address(function));
        try {
            Simulator.Reason reason = program.simulate();
            if (reason == Simulator.Reason.MAX_STEPS) throw new Stopped("did not return within " + options.maxSteps + " steps" + whereabouts(), true);
            // The simulator has moved on by one instruction when it finds none.
            if (RegisterFile.getProgramCounter() != HOME + 4) throw new Stopped("left the program instead of returning" + whereabouts(), false);
        } catch (SimulationException fault) {
            String what = fault.error().getMessage().replaceFirst("^Runtime exception at \\S+ ", "");
            String where = place(fault.error());
            throw new Stopped("faulted at " + where + ": " + what + (where.startsWith(SOURCE) ? "" : whereabouts()), false);
        }
        for (int i = 0; i < SAVED.length; i++) {
            if (program.getRegisterValue(SAVED[i]) != sentinel(i)) clobbered.add(SAVED[i]);
        }
        return program.getRegisterValue("a0");
    }

    private static int sentinel(int index) {
        return SAVED[index].equals("sp") ? STACK : 0x5eed0000 + 4 * index;
    }

    /** The student's line that was running, or else the nearest one that a call would return to. */
    private String whereabouts() throws AddressErrorException {
        ArrayList<Integer> addresses = new ArrayList<>();
        addresses.add(RegisterFile.getProgramCounter() - 4);
        addresses.add(program.getRegisterValue("ra") - 4);
        int top = program.getRegisterValue("sp") & ~3;
        for (int at = top; top > STACK - 4096 && at < STACK; at += 4) addresses.add(read(at, 1)[0] - 4);
        for (int address : addresses) {
            ProgramStatement statement = address >= 0x00400000 && address < HOME && address % 4 == 0 ? program.getMemory().getStatementNoNotify(address) : null;
            String where = statement == null ? "" : place(new ErrorMessage(statement, ""));
            if (where.startsWith(SOURCE)) return " (it was last at " + where + ")";
        }
        return "";
    }

    static String place(ErrorMessage error) {
        return error.getFilename() == null || error.getFilename().isEmpty() ? "no line" : new File(error.getFilename()).getName() + ":" + error.getLine();
    }
}
