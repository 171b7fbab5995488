<?xml version="1.0"?>
<ruleset name="slim" xmlns="http://pmd.sf.net/ruleset/1.0.0">
  <description>PHPMD's rules for size, design and unused code.</description>
  <rule ref="rulesets/codesize.xml"/>
  <rule ref="rulesets/controversial.xml"/>
  <rule ref="rulesets/design.xml"/>
  <rule ref="rulesets/unusedcode.xml">
    <!-- Slim passes the request to every route. -->
    <exclude name="UnusedFormalParameter"/>
  </rule>
</ruleset>
