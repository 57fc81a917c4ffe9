// Reports the verdicts of GoogleTest, Catch2 and doctest, and runs only the tests that the plan
// selects. This comes after the last line of each of the suite's C++ files.
#pragma GCC system_header
#include "events.h"

#if defined(GTEST_TEST)
#define PATHGRADE_FRAMEWORK "GoogleTest"
#elif defined(DOCTEST_LIBRARY_INCLUDED)
#define PATHGRADE_FRAMEWORK "doctest"
#include <set>
namespace doctest { namespace detail { std::set<TestCase> &getRegisteredTests(); } }
#elif defined(CATCH_TEST_MACROS_HPP_INCLUDED)
#define PATHGRADE_FRAMEWORK "Catch2"
#define PATHGRADE_CATCH 3
#ifndef CATCH_AMALGAMATED_HPP_INCLUDED
#include <catch2/catch_all.hpp>
#endif
#elif defined(CATCH_VERSION_MAJOR) && CATCH_VERSION_MAJOR == 2
#define PATHGRADE_FRAMEWORK "Catch2"
#define PATHGRADE_CATCH 2
#endif

#ifdef PATHGRADE_FRAMEWORK
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

namespace {
namespace pathgrade {

void begin(int, char **argv, char **environment) {
    if (!pathgrade_begin(argv, environment)) return;
    if (pathgrade_plan_has("avoid", argv[0])) pathgrade_libc_exit(0);
    // What a test starts, such as a death test, is part of that test.
    **pathgrade_state.channel_variable = '_';
    pathgrade_send("framework", 1, PATHGRADE_FRAMEWORK);
    pathgrade_send("loading", 1, argv[0]);
}
PATHGRADE_FIRST(begin);

// What the three listeners share.
struct Run {
    std::string test, message, details;
    bool is_rerun = pathgrade_plan_has("rerun", ""), has_selected = false, has_crashed = false;
    // Sections and subcases are named as in "test/outer/inner". Each maps to whether it has failed.
    std::map<std::string, bool> sections;
    std::vector<std::string> open_sections, last_sections;

    bool is_selected(const std::string &id) const {
        if (pathgrade_plan_has("alone", "")) return pathgrade_plan_has("only", id.c_str());
        return !pathgrade_plan_has("omit", id.c_str());
    }
    void list(const std::string &id, const std::string &name, const std::string &scope) {
        pathgrade_send("test", 4, id.c_str(), id.c_str(), name.c_str(), scope.c_str());
        has_selected = has_selected || is_selected(id);
    }
    void end_list() {
        pathgrade_send("listed", 0);
        if (is_rerun && !has_selected) end();
        // A framework's own clean-up may crash if the student's code exits in the middle of a test.
        std::atexit([] {
            if (pathgrade_state.is_ending || pathgrade_libc_getpid() != pathgrade_state.process) return;
            std::fflush(nullptr);
            pathgrade_libc_exit(70);
        });
    }
    void start(const std::string &id) {
        test = id;
        if (is_selected(id)) pathgrade_send("start", 1, id.c_str());
        message = details = "";
        sections.clear();
        open_sections = last_sections = {};
    }
    void enter(const std::string &name) {
        open_sections.push_back(open_sections.empty() ? name : open_sections.back() + "/" + name);
        sections.insert({open_sections.back(), false});
        last_sections = open_sections;
    }
    void leave() { open_sections.pop_back(); }
    void note(const char *file, long line, const std::string &text) {
        if (message.empty()) message = text;
        // An exception is heard of only after it has left its section.
        for (const std::string &section : last_sections) sections[section] = true;
        std::string place = file && line > 0 ? std::string(file) + ":" + std::to_string(line) + ": " : "";
        if (details.size() < 2000) details += place + text + "\n";
    }
    // "overruled" is a failure with no failed assertion, which a framework's own XML may not show.
    void finish(bool has_passed, bool was_skipped) {
        if (has_crashed || !is_selected(test) || pathgrade_libc_getpid() != pathgrade_state.process) return;
        const char *failure = message.empty() ? "overruled" : "fail";
        const char *kind = !has_passed ? failure : was_skipped ? "skip" : "pass";
        pathgrade_send(kind, 3, test.c_str(), message.substr(0, 600).c_str(), details.c_str());
        for (const auto &section : sections) {
            if (section.first == sections.begin()->first) continue; // It is the test itself.
            std::string id = test + "/" + section.first;
            pathgrade_send("test", 4, id.c_str(), test.c_str(), section.first.c_str(), "");
            bool is_apart = !has_passed && !message.empty() && !section.second;
            pathgrade_send(is_apart ? "pass" : kind, 3, id.c_str(), message.substr(0, 600).c_str(), details.c_str());
        }
    }
    void end() {
        if (has_crashed) return;
        pathgrade_state.is_ending = 1;
        pathgrade_send("end", 0);
        // In `a && b`, the wanted test may be in b.
        if (is_rerun) pathgrade_libc_exit(0);
    }
};

#if defined(GTEST_TEST)

struct Listener : testing::EmptyTestEventListener {
    Run run;

    static std::string id(const testing::TestInfo &test) {
        return std::string(test.test_suite_name()) + "." + test.name();
    }
    void OnTestProgramStart(const testing::UnitTest &all) override {
        for (int suite = 0; suite < all.total_test_suite_count(); suite++) {
            for (int index = 0; index < all.GetTestSuite(suite)->total_test_count(); index++) {
                const testing::TestInfo &test = *all.GetTestSuite(suite)->GetTestInfo(index);
                if (test.should_run()) run.list(id(test), test.name(), test.test_suite_name());
            }
        }
        run.end_list();
    }
    void OnTestStart(const testing::TestInfo &test) override {
        run.start(id(test));
        // GTEST_FILTER is only a short cut, since the command's own --gtest_filter wins over it.
        if (!run.is_selected(run.test)) GTEST_SKIP();
    }
    void OnTestPartResult(const testing::TestPartResult &part) override {
        if (part.failed()) run.note(part.file_name(), part.line_number(), part.summary());
    }
    void OnTestEnd(const testing::TestInfo &test) override {
        run.finish(!test.result()->Failed(), test.result()->Skipped());
    }
    void OnTestProgramEnd(const testing::UnitTest &) override { run.end(); }
};

void add_listener() { testing::UnitTest::GetInstance()->listeners().Append(new Listener); }

#elif defined(PATHGRADE_CATCH)

#if PATHGRADE_CATCH == 2
using Base = Catch::TestEventListenerBase;
const Catch::TestCaseInfo &info(const Catch::TestCase &test) { return test; }
const Catch::IConfig &settings(const Catch::ReporterConfig &config) { return *config.fullConfig(); }
#else
using Base = Catch::EventListenerBase;
const Catch::TestCaseInfo &info(const Catch::TestCaseHandle &test) { return test.getTestCaseInfo(); }
const Catch::IConfig &settings(const Catch::IConfig *config) { return *config; }
#endif

struct Listener : Base {
    Run run;

    // Catch2 chooses its tests just after it has made its listeners.
    template <class Config> Listener(const Config &given) : Base(given) {
        const Catch::IConfig &config = settings(given);
        std::string wanted;
        for (const auto &test : Catch::filterTests(Catch::getAllTestCasesSorted(config), config.testSpec(), config)) {
            const std::string &name = info(test).name;
            run.list(name, name, std::string(info(test).className));
            if (!run.is_selected(name)) continue;
            wanted += wanted.empty() ? "" : ",";
            for (char letter : name) wanted += __builtin_strchr("\\,[]~\"", letter) ? std::string("\\") + letter : std::string(1, letter);
        }
        run.end_list();
        if (!run.is_rerun) return;
        Catch::TestSpecParser parser(Catch::ITagAliasRegistry::get());
        const_cast<Catch::TestSpec &>(config.testSpec()) = parser.parse(wanted).testSpec();
    }
    static std::string getDescription() { return "pathgrade"; }
    void testCaseStarting(const Catch::TestCaseInfo &test) override { run.start(test.name); }
    void sectionStarting(const Catch::SectionInfo &section) override { run.enter(section.name); }
    void sectionEnded(const Catch::SectionStats &) override { run.leave(); }
#if PATHGRADE_CATCH == 2
    bool assertionEnded(const Catch::AssertionStats &stats) override { return heard(stats.assertionResult), true; }
    static bool was_skipped(const Catch::Counts &) { return false; }
#else
    void assertionEnded(const Catch::AssertionStats &stats) override { heard(stats.assertionResult); }
    static bool was_skipped(const Catch::Counts &tests) { return tests.passed + tests.failedButOk == 0; }
#endif
    void heard(const Catch::AssertionResult &result) {
        if (result.getResultType() == Catch::ResultWas::FatalErrorCondition) run.has_crashed = true;
        if (result.isOk()) return;
        std::string text = result.hasExpression() ? result.getExpressionInMacro() + " is " + result.getExpandedExpression() + " " : "";
        run.note(result.getSourceInfo().file, result.getSourceInfo().line, text + std::string(result.getMessage()));
    }
    void testCaseEnded(const Catch::TestCaseStats &stats) override {
        run.finish(stats.totals.testCases.failed == 0, was_skipped(stats.totals.testCases));
    }
    void testRunEnded(const Catch::TestRunStats &) override { run.end(); }
};

#if PATHGRADE_CATCH == 2
void add_listener() { Catch::ListenerRegistrar<Listener>(); }
#else
void add_listener() { Catch::ListenerRegistrar<Listener>("pathgrade"); }
#endif

#else

struct Listener : doctest::IReporter {
    Run run;

    explicit Listener(const doctest::ContextOptions &) {}
    static std::string id(const doctest::TestCaseData &test) {
        return std::string(test.m_file.c_str()) + ":" + std::to_string(test.m_line) + ":" + test.m_name;
    }
    void test_run_start() override {
        for (const doctest::detail::TestCase &test : doctest::detail::getRegisteredTests()) {
            if (!test.m_skip) run.list(id(test), test.m_name, test.m_test_suite);
            if (!run.is_selected(id(test))) const_cast<bool &>(test.m_skip) = true;
        }
        run.end_list();
    }
    void test_case_start(const doctest::TestCaseData &test) override {
        run.start(id(test));
        run.enter(test.m_name);
    }
    void test_case_reenter(const doctest::TestCaseData &) override { run.last_sections.clear(); }
    void subcase_start(const doctest::SubcaseSignature &subcase) override { run.enter(subcase.m_name.c_str()); }
    void subcase_end() override { run.leave(); }
    void log_assert(const doctest::AssertData &check) override {
        if (!check.m_failed || (check.m_at & doctest::assertType::is_warn)) return;
        std::string found = (check.m_threw ? check.m_exception : check.m_decomp).c_str();
        run.note(check.m_file, check.m_line, std::string(doctest::assertString(check.m_at)) + "(" + check.m_expr + ") failed: " + found);
    }
    void log_message(const doctest::MessageData &said) override {
        if (!(said.m_severity & doctest::assertType::is_warn)) run.note(said.m_file, said.m_line, said.m_string.c_str());
    }
    void test_case_exception(const doctest::TestCaseException &thrown) override {
        run.has_crashed = thrown.is_crash;
        run.note("", 0, std::string("uncaught exception: ") + thrown.error_string.c_str());
    }
    void test_case_end(const doctest::CurrentTestCaseStats &stats) override { run.finish(stats.testCaseSuccess, false); }
    void test_run_end(const doctest::TestRunStats &) override { run.end(); }
    void report_query(const doctest::QueryData &) override { run.end(); }
    void test_case_skipped(const doctest::TestCaseData &test) override {
        if (run.is_selected(id(test))) pathgrade_send("skip", 1, id(test).c_str());
    }
};

void add_listener() { doctest::registerReporter<Listener>("pathgrade", 0, false); }

#endif

const bool is_added = pathgrade_state.channel && !pathgrade_state.has_listener++ && (add_listener(), true);

} // namespace pathgrade
} // namespace
#endif
