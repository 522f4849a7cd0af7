use super::check;

#[test]
fn syntax_errors_that_the_parent_did_not_have() {
    check(
        "syntax",
        r#"
== a.js
 function f() {
!  call(1, 2;
 }
== await.js
 function g() {
!  await h();
 }
== a.py
 if a:
     pass
!else b:
     pass
== escape.py
!path = "C:\Users"
+fine = r"C:\Users" + "\\Users \u00e9"
== indent.py
 def f():
     a = 1
!      b = 2
== a.rs
 fn f() {
!    let a = (1;
 }
== a.go
 package a
!func f( {}
== A.java
 class A { void f() {
!  int a = 1
 } }
== a.rb
 def f
!  call(1
 end
== a.c
 void f(void) {
!	g(1;
 }
== a.sh
 echo "one"
!echo "two
 echo "three"
 echo "four"
== already.js
 function ( {
+let more = 1;
"#,
    );
}

#[test]
fn valid_syntax_that_a_grammar_may_lack_is_no_error() {
    check(
        "syntax",
        r#"
== a.py
+type Pair[T = int] = tuple[T, T]
+greeting = t"hello {name}"
+try: pass
+except* OSError: pass
== a.ts
+export type * from "./b";
+class Box<in out T> { accessor size = 1; }
+await using file = open();
== a.rs
+unsafe extern "C" { pub safe fn sqrt(x: f64) -> f64; }
+fn f<'a>(x: &'a u8) -> impl Sized + use<'a> { if let Some(a) = g() && a { &raw const x } }
== A.java
+import module java.base;
+class A { void f(Object o) { switch (o) { case Point(int x, _) when x > 0 -> {} default -> {} } } }
== a.c
+API_EXPORT int CALL f(void) { list_for_each(a, b) { g(a); } return va_arg(l, struct s *); }
+#ifdef __cplusplus
+extern "C" {
+#endif
== a.sh
+case $1 in @(a|b)) echo "${x//\"/}" ;;& esac
"#,
    );
}

#[test]
fn names_that_nothing_binds() {
    check(
        "undefined-name",
        r#"
== a.py
-import os
 import sys
?home = os.getcwd()
+def f(a, *b, c=1):
+    with open(a) as (d, e): return [g for g in b if (h := g)], c, d, e, h, sys
!def g(): return nullcontext()
== star.py
+from tools import *
+anything()
== a.tsx
+import { cart } from "shop";
+export function f<T>({ a, b: [c] = [] }: T, ...d: HTMLElement[]) { return <div>{a}{c}{d}{cart}{window}</div>; }
!export const g = () => formatPrice(1);
== a.rs
+use std::fs::File;
+fn f<T>(x: Option<T>) { if let Some(y) = x { drop((y, File::open(""))); } }
!fn g() -> HashMap<u8, u8> { todo!() }
== pay/card.go
 package pay
 func charge() {}
== pay/run.go
 package pay
+func a() { charge(); for i := range 3 { print(i) } }
!func b() { strings.ToLower("A") }
== shop/Base.java
 package shop;
 class Base { int count; enum Size {} }
== shop/App.java
 package shop;
 class App extends Base {
+  Size f(String name) { return count > 0 ? null : null; }
!  List<String> names;
 }
== a.rb
 def update_totals; end
 def save
!  update_totlas
+  from_a_library
 end
== a.c
 static int line_count;
!int f(void) { return line_cuont + from_a_header; }
== a.sh
 #!/bin/sh
 outDir=/tmp
!cp a "$outdir"
+echo "$HOME ${colour:-red}"
!mktmp -d
== member.py
 class A:
     def receive(self): pass
!    def f(self): self.recieve()
"#,
    );
}

#[test]
fn imports_that_the_change_left_unused() {
    check(
        "unused-import",
        r#"
== a.py
?import os
 import never_was
!import json
+import hooks  # noqa: F401
+from shop import Cart
-os.getcwd()
+cart: "Cart"
== shop/__init__.py
+from .cart import Cart
== a.js
!const { tax, net } = require("./prices");
+net(order.tax);
== a.vue
+<template><price-tag /></template>
+<script setup>
+import PriceTag from "./PriceTag.vue";
+</script>
== a.rs
!use std::collections::HashMap;
+use std::io::Write;
+pub use cart::total;
== a.go
 package a
!import "fmt"
+import _ "embed"
== A.java
!import java.util.Set;
+import java.util.List;
+/** Like a {@link List}. */
 class A {}
"#,
    );
}

#[test]
fn keys_and_definitions_given_twice() {
    check(
        "duplicate-definition",
        r#"
== a.js
 const words = {
   save: 1,
!  "save": 2,
 };
+class A { get size() {} set size(a) {} }
== a.py
 def test_pay(): pass
!def test_pay(): return 1
+@overload
+def f(a): pass
+def f(a, b): pass
== a.rb
 def pay; end
!def pay; 1; end
== A.java
 class A {
   void f(int a) {}
+  void f(String a) {}
!  void f(int b) {}
 }
== a.rs
+#[cfg(unix)]
+fn f() {}
+#[cfg(windows)]
+fn f() {}
== a.go
 package a
 func init() {}
+func init() { f() }
!var m = map[string]int{"a": 1, "a": 2}
== a.sh
 pay() { :; }
!pay() { true; }
"#,
    );
}
