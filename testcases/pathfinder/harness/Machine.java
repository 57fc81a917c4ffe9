import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.PrintStream;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

import rars.AssemblyException;
import rars.ErrorMessage;
import rars.ProgramStatement;
import rars.RISCVprogram;
import rars.SimulationException;
import rars.api.Options;
import rars.api.Program;
import rars.assembler.SourceLine;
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
    private static final int TEXT = 0x00400000;
    private static final int STACK = 0x7fffe000;
    private static final int LONGEST_OUTPUT = 1 << 20;
    private static final String[] SAVED = {"s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "sp"};

    /** A function did not return. */
    static class Stopped extends Exception {
        private static final long serialVersionUID = 1;
        final boolean isEndless;
        /** The student's line that it was at, or 0. */
        final int line;

        Stopped(String why, boolean isEndless, int line) {
            super(why);
            this.line = line;
            this.isEndless = isEndless;
        }
    }

    /** The saved registers that any call has failed to restore. */
    final Set<String> clobbered = new LinkedHashSet<>();
    private final Options options = new Options();
    private final Program program = new Program(options);
    private final ByteArrayOutputStream output = new ByteArrayOutputStream();
    private final SymbolTable labels;
    /** Every line, with those of the included files in their places. */
    private final List<SourceLine> lines;

    Machine() throws AssemblyException, ReflectiveOperationException {
        System.setOut(new PrintStream(output, true, StandardCharsets.UTF_8) {
            /** RARS closes it each time that it stops. */
            @Override
            public void close() {}

            /** A loop that prints must not fill the harness's memory. */
            @Override
            public void write(byte[] bytes, int start, int length) {
                if (output.size() < LONGEST_OUTPUT) super.write(bytes, start, length);
            }
        });
        program.assemble(new File(SOURCE).getAbsolutePath());
        // RARS's API keeps the labels to itself.
        Field code = Program.class.getDeclaredField("code");
        code.setAccessible(true);
        labels = ((RISCVprogram) code.get(program)).getLocalSymbolTable();
        lines = ((RISCVprogram) code.get(program)).getSourceLineList();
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
            if (reason == Simulator.Reason.MAX_STEPS) throw stopped("did not return within " + options.maxSteps + " steps" + whereabouts(), true);
            // The simulator has moved on by one instruction when it finds none.
            if (RegisterFile.getProgramCounter() != HOME + 4) throw stopped("left the program instead of returning" + whereabouts(), false);
        } catch (SimulationException fault) {
            String what = fault.error().getMessage().replaceFirst("^Runtime exception at \\S+ ", "");
            String where = placeOf(RegisterFile.getProgramCounter() - 4), own = studentPlace();
            if (where.isEmpty() || own.isEmpty()) throw stopped("faulted: " + what + whereabouts(), false);
            String inside = where.equals(own) ? "" : ", in a call that reached " + where;
            throw stopped("faulted at " + own + inside + ": " + what, false);
        }
        for (int i = 0; i < SAVED.length; i++) {
            if (program.getRegisterValue(SAVED[i]) != sentinel(i)) clobbered.add(SAVED[i]);
        }
        return program.getRegisterValue("a0");
    }

    private Stopped stopped(String how, boolean isEndless) throws AddressErrorException {
        int returnAddress = program.getRegisterValue("ra");
        String place = placeOf(returnAddress - 4);
        if (place.startsWith(SOURCE + ":") && ReturnAddress.isNeverRestored(this, returnAddress)) {
            how += "; the call at " + place + " overwrites ra, and nothing restores it before the function returns";
        } else {
            place = studentPlace();
            boolean hasReturnedThere = (RegisterFile.getProgramCounter() - returnAddress & ~4) == 0;
            if (hasReturnedThere && returnAddress != HOME && instruction(returnAddress) == 0) {
                how += "; it returned through ra, which held no instruction's address, so check how ra is saved and restored";
            }
        }
        return new Stopped(how, isEndless, place.isEmpty() ? 0 : Integer.parseInt(place.substring(SOURCE.length() + 1)));
    }

    /** The machine code at an address, or 0 if there is none. */
    int instruction(int address) throws AddressErrorException {
        if (address < TEXT || address >= HOME || address % 4 != 0) return 0;
        ProgramStatement statement = program.getMemory().getStatementNoNotify(address);
        return statement == null ? 0 : statement.getBinaryStatement();
    }

    private static int sentinel(int index) {
        return SAVED[index].equals("sp") ? STACK : 0x5eed0000 + 4 * index;
    }

    private String whereabouts() throws AddressErrorException {
        String own = studentPlace();
        return own.isEmpty() ? "" : " (it was last at " + own + ")";
    }

    /** The student's line that was running, or else the nearest one that a call would return to. */
    private String studentPlace() throws AddressErrorException {
        ArrayList<Integer> addresses = new ArrayList<>();
        addresses.add(RegisterFile.getProgramCounter() - 4);
        addresses.add(program.getRegisterValue("ra") - 4);
        int top = program.getRegisterValue("sp") & ~3;
        for (int at = top; top > STACK - 4096 && at < STACK; at += 4) addresses.add(read(at, 1)[0] - 4);
        for (int address : addresses) {
            String where = placeOf(address);
            if (where.startsWith(SOURCE + ":")) return where;
        }
        return "";
    }

    /**
     * The file and line of the instruction at an address, or "" if there is none. RARS gives every
     * instruction the main file's name, so an included file is known by the line's number and text.
     */
    private String placeOf(int address) throws AddressErrorException {
        if (address < TEXT || address >= HOME || address % 4 != 0) return "";
        ProgramStatement statement = program.getMemory().getStatementNoNotify(address);
        if (statement == null) return "";
        // Only the first instruction of a pseudo-instruction has its text.
        if (statement.getSource().isEmpty()) return placeOf(address - 4);
        String file = SOURCE;
        for (SourceLine line : lines) {
            if (line.getLineNumber() != statement.getSourceLine() || !line.getSource().trim().equals(statement.getSource().trim())) continue;
            file = new File(line.getFilename()).getName();
            if (file.equals(SOURCE)) break;
        }
        return file + ":" + statement.getSourceLine();
    }

    static String place(ErrorMessage error) {
        return error.getFilename() == null || error.getFilename().isEmpty() ? "no line" : new File(error.getFilename()).getName() + ":" + error.getLine();
    }
}
