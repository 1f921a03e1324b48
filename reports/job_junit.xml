<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="{{name}}" tests="{{tests}}" failures="{{failures}}" errors="0" skipped="{{skipped}}" time="{{time}}">
{{#suites}}
  <testsuite name="{{name}}" tests="{{tests}}" failures="{{failures}}" errors="0" skipped="{{skipped}}" time="{{time}}">
{{#cases}}
    <testcase classname="{{class}}" name="{{name}}" time="{{time}}"{{#file}} file="{{file}}" line="{{line}}"{{/file}}>{{#failed}}<failure type="{{verdict}}" message="{{headline}}">{{detail}}</failure>{{/failed}}{{#open}}<skipped message="{{headline}}"/><system-out>{{detail}}</system-out>{{/open}}</testcase>
{{/cases}}
  </testsuite>
{{/suites}}
</testsuites>
