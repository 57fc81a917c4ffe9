package pathgrade;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Reports JUnit's own verdicts, and runs only the tests that the plan selects. */
public final class JUnit implements TestExecutionListener {
    private static final boolean IS_RERUN = Agent.planHas("rerun", "");
    private final Set<String> decided = new HashSet<>();
    private TestPlan plan;

    /** JUnit makes one for each run. */
    public JUnit() {}

    /** Selects methods. */
    public static final class Methods implements PostDiscoveryFilter {
        /** JUnit makes one. */
        public Methods() {}

        @Override
        public FilterResult apply(TestDescriptor test) {
            String id = test.getUniqueId().toString();
            for (String omitted : Agent.planned("omit")) {
                if (id.concat("/").startsWith(omitted.concat("/"))) return FilterResult.includedIf(false);
            }
            return FilterResult.includedIf(!Agent.planHas("alone", "") || Agent.planHas("only", id));
        }
    }

    /** Selects the runs of a method that has parameters. */
    public static final class Runs implements ExecutionCondition {
        /** JUnit makes one. */
        public Runs() {}

        @Override
        public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext test) {
            String id = test.getUniqueId();
            boolean isRun = id.matches(".*invocation:#\\d+\\]");
            String number = id.substring(id.lastIndexOf('#') + 1, id.length() - 1);
            boolean isAnother = !Agent.planned("run").isEmpty() && !Agent.planHas("run", number);
            if (isRun && (isAnother || Agent.planHas("omit", id))) {
                return ConditionEvaluationResult.disabled("another run is wanted");
            }
            return ConditionEvaluationResult.enabled("it is wanted");
        }
    }

    @Override
    public void testPlanExecutionStarted(TestPlan started) {
        plan = started;
        Agent.send("framework", "JUnit");
        for (TestIdentifier root : plan.getRoots()) {
            for (TestIdentifier test : plan.getDescendants(root)) {
                if (test.isTest() || method(test) != null) list(test, test);
            }
        }
        Agent.send("listed");
    }

    @Override
    public void testPlanExecutionFinished(TestPlan finished) {
        if (!IS_RERUN) return;
        // In `a && b`, the wanted test may be in b.
        Agent.checkEquality();
        Agent.send("end");
        Runtime.getRuntime().halt(0);
    }

    @Override
    public void dynamicTestRegistered(TestIdentifier test) {
        TestIdentifier maker = test;
        while (maker.getUniqueId().matches(".*#\\d+\\]")) maker = plan.getParent(maker).get();
        if (test.isTest()) list(test, maker);
    }

    private static MethodSource method(TestIdentifier test) {
        Object source = test.getSource().orElse(null);
        return source instanceof MethodSource ? (MethodSource) source : null;
    }

    private static void list(TestIdentifier test, TestIdentifier selector) {
        MethodSource method = method(selector);
        String scope = method == null ? "" : method.getClassName();
        String id = test.getUniqueId();
        Agent.send("test", id, selector.getUniqueId(), test.getLegacyReportingName(), scope, test.getDisplayName());
        if (!test.isTest()) Agent.send("group", id);
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        Agent.send("start", test.getUniqueId());
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        decide(test, "fault", String.format("JUnit does not run it: %s", reason), "");
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        Throwable error = result.getThrowable().orElse(null);
        if (result.getStatus() == TestExecutionResult.Status.SUCCESSFUL) {
            decided.add(test.getUniqueId());
            Agent.send("pass", test.getUniqueId());
        } else if (error == null) {
            decide(test, "fail", "", "");
        } else if (result.getStatus() == TestExecutionResult.Status.FAILED) {
            decide(test, "fail", summary(error), trace(error));
        } else if (Agent.hasStudentsFrame(error.getStackTrace())) {
            decide(test, "fail", "your code skipped the test", "");
        } else {
            decide(test, "skip", summary(error), "");
        }
    }

    /** A class's or a method's verdict is also that of each of its tests that has none. */
    private void decide(TestIdentifier scope, String kind, String message, String details) {
        Set<TestIdentifier> tests = new HashSet<>(plan.getDescendants(scope));
        tests.add(scope);
        for (TestIdentifier test : tests) {
            if (decided.add(test.getUniqueId())) Agent.send(kind, test.getUniqueId(), message, details);
        }
    }

    private static String summary(Throwable error) {
        if (error.getMessage() == null && error.getCause() != null) return error.getCause().toString();
        boolean isAssertion = error instanceof AssertionError && error.getMessage() != null;
        return isAssertion ? error.getMessage() : error.toString();
    }

    private static String trace(Throwable error) {
        StringWriter text = new StringWriter();
        error.printStackTrace(new PrintWriter(text));
        return text.toString().replaceAll("(?m)^\tat (org\\.junit|java\\.base).*\n", "");
    }
}
