use super::check;

#[test]
fn handlers_that_drop_every_error() {
    check(
        "swallowed-error",
        r"
== a.py
+try: pay()
!except Exception: pass
== narrow.py
+try: pay()
+except FileNotFoundError: pass
== a.js
!try { pay(); } catch (error) {}
== explained.js
+try { pay(); } catch (error) { /* the retry reports it */ }
== A.java
!class A { void f() { try { pay(); } catch (Exception e) {} } }
== a.go
+package a
+func f() error {
!	if err != nil { return nil }
+}
== a.rb
+begin
+  pay
!rescue
+end
== a.rs
!fn f() { if let Err(e) = pay() {} }
",
    );
}

#[test]
fn code_that_cannot_mean_what_it_says() {
    check(
        "suspect-code",
        r#"
== a.js
 function f(a) {
!  if (a.x === a.x) {}
+  if (a.y !== a.y) {}
!  if (a = 1) {}
!  return;
   pay();
 }
+function g() { return h();
+  function h() {} }
== a.py
!assert (total, "is empty")
!if total is 5: pass
!ValueError("late")
== A.java
 class A { void f(String s) {
!  if (s == "a") {}
!  if (late);
 } }
== a.sh
!ready = true
"#,
    );
}

#[test]
fn variables_that_nothing_reads() {
    check(
        "unused-variable",
        r#"
== a.py
 def f():
!    probe = measure()
+    _, used = pair()
+    name = 1
     return f"{name}"
== a.rs
 fn f() {
+    let _guard = lock();
!    let size = measure();
 }
== A.java
 class A { void f() {
!  int size = measure();
 } }
"#,
    );
}

#[test]
fn a_long_block_added_twice() {
    let steps: Vec<String> =
        (0..22).map(|step| format!("    total = apply(total, {step})")).collect();
    let block = steps.join("\n+");
    let found = check(
        "duplicate-block",
        &format!(
            "\n== a.py\n+def a():\n+{block}\n== b.py\n+def b():\n!{block}\n== test_c.py\n+def c():\n+{block}"
        ),
    );
    assert_eq!(found[0]["related"][0]["path"], "a.py");
}
