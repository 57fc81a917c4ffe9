{%- macro not_passed(test, element) %}
        <testcase name="{{ test.name }}" classname="{{ test.class_name }}">
            <{{ element }} message="{{ test.message }}"/>
        </testcase>
{%- endmacro -%}
<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="{{ name }}" tests="{{ counts.tests }}" skipped="{{ counts.skipped }}" failures="{{ counts.failures }}" errors="{{ counts.errors }}">
{%- for suite in suites %}
    <testsuite name="{{ suite.name }}" tests="{{ suite.counts.tests }}" skipped="{{ suite.counts.skipped }}" errors="{{ suite.counts.errors }}" failures="{{ suite.counts.failures }}">
        <properties>
{%- for (property, value) in suite.properties %}
            <property name="{{ property }}" value="{{ value }}"/>
{%- endfor %}
        </properties>
{%- for test in suite.tests %}
{%- match test.status %}
{%- when Status::Passed %}
        <testcase name="{{ test.name }}" classname="{{ test.class_name }}"/>
{%- when Status::Failure %}{% call not_passed(test, "failure") %}
{%- when Status::Error %}{% call not_passed(test, "error") %}
{%- when Status::Skipped %}{% call not_passed(test, "skipped") %}
{%- endmatch %}
{%- endfor %}
    </testsuite>
{%- endfor %}
</testsuites>
